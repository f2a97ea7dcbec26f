import com.sun.tools.attach.AgentInitializationException;
import com.sun.tools.attach.VirtualMachine;

/** What `jcmd PID JVMTI.agent_load LIBRARY OPTIONS` does, which JDK 8 lacks. */
public class Attach {
  public static void main(String[] args) throws Exception {
    VirtualMachine vm = VirtualMachine.attach(args[0]);
    try {
      vm.loadAgentPath(args[1], args[2]);
      System.out.println("return code: 0");
    } catch (AgentInitializationException refused) {
      System.out.println("return code: " + refused.returnValue());
    }
  }
}
