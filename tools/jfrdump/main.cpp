// jfrdump: the list of its commands.
#include "cli/messages.hpp"
#include "cli/output.hpp"
#include "commands.hpp"

int main(int argc, char** argv) {
  return cli::guarded("jfrdump", [&] {
    using namespace jfrdump;
    cli::clean_up_on_signals();
    const cli::Command program{
        .name = "jfrdump",
        .description =
            "Reads and writes Java Flight Recorder files. `jfrdump FILE` gives a summary.",
        .example = "jfrdump print --events ExecutionSample --stack-depth 20 app.jfr"};
    return cli::run(
        program,
        {summary_command(), print_command(), metadata_command(), inspect_command(), tail_command(),
#ifdef __linux__
         record_command(),
#endif
         report_command(), view_command(), top_command(), flame_command(), convert_command(),
         encode_command(), validate_command(), repair_command(), scrub_command(), merge_command(),
         assemble_command(), disassemble_command()},
        {argv + 1, argv + argc});
  });
}
