import java.io.File;

/** Uses some CPU time, makes the file "running", and goes on until that file is removed. */
public class Busy {
  public static void main(String[] args) throws Exception {
    Split.burn(200);
    File flag = new File("running");
    flag.createNewFile();
    while (flag.exists()) Split.burn(10);
    System.out.println("done");
  }
}
