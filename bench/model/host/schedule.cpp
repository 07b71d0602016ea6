// schedule TRIPLE CPU WIDTH: runs windows of a trace through llvm-mca's simulated core,
// behind front_end.hpp, and prints the cycles of each.
//
// Its input is a line of assembly for each traced instruction, an empty line, and then a line for
// each window. A window lists line numbers, from 0. "!" comes before a mispredicted branch, and
// "<N" before a load of what was stored N steps earlier.
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/MCA/InstrBuilder.h>
#include <llvm/MCA/Pipeline.h>
#include <llvm/MCA/Stages/DispatchStage.h>
#include <llvm/MCA/Stages/ExecuteStage.h>
#include <llvm/MCA/Stages/RetireStage.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>

#include <iostream>
#include <sstream>
#include <string>

#include "front_end.hpp"

namespace bench {
namespace {

template <class T>
using Owned = std::unique_ptr<T>;
using Instructions = std::vector<Owned<mca::Instruction>>;

const llvm::ExitOnError checked("schedule: ");

[[noreturn]] void fail(const std::string& why) {
  std::cerr << "schedule: " << why << "\n";
  std::exit(1);
}

const llvm::Target& find_target(const std::string& triple) {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmParsers();
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (!target) fail(error);
  return *target;
}

// LLVM's tables for one CPU.
struct Core {
  std::string triple;
  std::string cpu;
  const llvm::Target& target = find_target(triple);
  Owned<llvm::MCSubtargetInfo> subtarget{target.createMCSubtargetInfo(triple, cpu, "")};
  Owned<llvm::MCRegisterInfo> registers{target.createMCRegInfo(triple)};
  Owned<llvm::MCInstrInfo> opcodes{target.createMCInstrInfo()};
  Owned<llvm::MCInstrAnalysis> analysis{target.createMCInstrAnalysis(opcodes.get())};
  mca::InstrumentManager instruments{*subtarget, *opcodes};
  mca::InstrBuilder builder{*subtarget, *opcodes, *registers, analysis.get(), instruments, 1};
};

// Takes the parser's instructions, and nothing else.
class Collector final : public llvm::MCStreamer {
 public:
  Collector(llvm::MCContext& context, Core& core) : MCStreamer(context), core_(core) {}

  void emitInstruction(const llvm::MCInst& instruction, const llvm::MCSubtargetInfo&) override {
    instructions.push_back(checked(core_.builder.createInstruction(instruction, {})));
  }
  bool emitSymbolAttribute(llvm::MCSymbol*, llvm::MCSymbolAttr) override { return true; }
  void emitCommonSymbol(llvm::MCSymbol*, std::uint64_t, llvm::Align) override {}
  void emitZerofill(llvm::MCSection*, llvm::MCSymbol*, std::uint64_t, llvm::Align,
                    llvm::SMLoc) override {}

  Instructions instructions;

 private:
  Core& core_;
};

struct Assembly {
  Instructions instructions;
  // Where each line's instructions start, and where the last one's end.
  std::vector<std::size_t> lines = {0};
};

Assembly read_assembly(Core& core) {
  Assembly assembly;
  std::string text;
  for (std::string line; std::getline(std::cin, line) && !line.empty(); text += line + "\n")
    assembly.lines.push_back(assembly.lines.back() + 1 + std::count(line.begin(), line.end(), ';'));
  llvm::SourceMgr source;
  source.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), {});
  const llvm::MCTargetOptions options;
  const Owned<llvm::MCAsmInfo> syntax(
      core.target.createMCAsmInfo(*core.registers, core.triple, options));
  llvm::MCContext context(llvm::Triple(core.triple), syntax.get(), core.registers.get(),
                          core.subtarget.get(), &source);
  const Owned<llvm::MCObjectFileInfo> sections(core.target.createMCObjectFileInfo(context, false));
  context.setObjectFileInfo(sections.get());
  Collector collector(context, core);
  const Owned<llvm::MCAsmParser> parser(createMCAsmParser(source, context, collector, *syntax));
  const Owned<llvm::MCTargetAsmParser> target_parser(
      core.target.createMCAsmParser(*core.subtarget, *parser, *core.opcodes, options));
  parser->setTargetParser(*target_parser);
  if (parser->Run(false) || collector.instructions.size() != assembly.lines.back())
    fail("not all of this is code for " + core.cpu);
  assembly.instructions = std::move(collector.instructions);
  return assembly;
}

// The matrix tiles of SME and the debug registers of x86, which no traced code touches.
std::vector<llvm::MCPhysReg> unused_registers(const llvm::MCRegisterInfo& registers) {
  std::vector<llvm::MCPhysReg> found;
  for (llvm::MCPhysReg i = 1; i < registers.getNumRegs(); ++i) {
    const llvm::StringRef name = registers.getName(i);
    if (name.starts_with("ZAQ") || name.starts_with("DR")) found.push_back(i);
  }
  return found;
}

struct Windows {
  std::vector<TracedStep> steps;
  std::vector<std::size_t> ends;
};

Windows read_windows(const Core& core, const Assembly& assembly) {
  const std::vector<llvm::MCPhysReg> links = unused_registers(*core.registers);
  // For each link, the last load that needs its store.
  std::vector<std::size_t> busy_until(links.size());
  Windows windows;
  std::vector<TracedStep>& steps = windows.steps;
  const auto link_to = [&](std::size_t store) -> llvm::MCPhysReg {
    for (std::size_t i = 0; i < links.size(); ++i) {
      if (steps[store].writes == 0 && busy_until[i] <= store) steps[store].writes = links[i];
      if (steps[store].writes != links[i]) continue;
      const auto reused = [&](const TracedStep& step) { return step.writes == links[i]; };
      if (std::any_of(steps.begin() + store + 1, steps.end(), reused)) break;
      busy_until[i] = steps.size();
      return links[i];
    }
    return 0;  // So many other pairs lie between that this store is done.
  };
  for (std::string line; std::getline(std::cin, line); windows.ends.push_back(steps.size())) {
    std::istringstream words(line);
    TracedStep step;
    std::vector<std::size_t> traced;  // the window's steps, without those that a line adds
    for (std::string word; words >> word;) {
      if (word == "!") {
        step.mispredicted = true;
      } else if (word[0] == '<') {
        step.reads = link_to(traced.at(traced.size() - std::stoul(word.substr(1))));
      } else {
        const std::size_t number = std::stoul(word), last = assembly.lines.at(number + 1) - 1;
        for (std::size_t i = assembly.lines[number]; i < last; ++i)
          steps.push_back({assembly.instructions[i].get()});
        step.instruction = assembly.instructions[last].get();
        traced.push_back(steps.size());
        steps.push_back(std::exchange(step, {}));
      }
    }
  }
  return windows;
}

// The rest is llvm-mca's pipeline, with its defaults.
std::vector<unsigned> retirements(const Core& core, const Windows& windows, unsigned width) {
  const llvm::MCSchedModel& model = core.subtarget->getSchedModel();
  if (!model.isOutOfOrder()) fail("LLVM has no out-of-order model of " + core.cpu);
  mca::RetireControlUnit reorder_buffer(model);
  mca::RegisterFile registers(model, *core.registers);
  mca::LSUnit memory(model, 0, 0, /*AssumeNoAlias=*/true);
  mca::Scheduler scheduler(model, memory);
  auto front_end =
      std::make_unique<FrontEnd>(windows.steps, FrontEndLimits{width, model.MispredictPenalty});
  const std::vector<unsigned>& retired_at = front_end->retired_at();
  mca::Pipeline pipeline;
  pipeline.appendStage(std::move(front_end));
  pipeline.appendStage(std::make_unique<mca::DispatchStage>(*core.subtarget, *core.registers, 0,
                                                            reorder_buffer, registers));
  pipeline.appendStage(std::make_unique<mca::ExecuteStage>(scheduler));
  pipeline.appendStage(std::make_unique<mca::RetireStage>(reorder_buffer, registers, memory));
  checked(pipeline.run());
  return retired_at;
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  if (count != 4) bench::fail("usage: schedule TRIPLE CPU WIDTH");
  const auto width = static_cast<unsigned>(std::stoul(arguments[3]));
  std::ios::sync_with_stdio(false);
  bench::Core core{arguments[1], arguments[2]};
  const bench::Assembly assembly = bench::read_assembly(core);
  const bench::Windows windows = bench::read_windows(core, assembly);
  const std::vector<unsigned> retired_at = bench::retirements(core, windows, width);
  unsigned before = 0;
  for (const std::size_t end : windows.ends) {
    std::cout << retired_at[end - 1] - before << "\n";
    before = retired_at[end - 1];
  }
}
