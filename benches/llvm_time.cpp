// Prints the seconds that libLLVM takes, in one process and without printing, to parse the given files, and then to
// find the exact count, the constant max and the symbolic max of their loops.

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>

#include <chrono>
#include <cstdio>

using Clock = std::chrono::steady_clock;

static void countLoops(llvm::Function &function, const llvm::TargetLibraryInfoImpl &target) {
  llvm::DominatorTree tree(function);
  llvm::LoopInfo nests(tree);
  if (nests.empty())
    return;
  llvm::TargetLibraryInfo calls(target, &function);
  llvm::AssumptionCache assumes(function);
  llvm::ScalarEvolution analysis(function, calls, assumes, tree, nests);
  for (llvm::Loop *loop : nests.getLoopsInPreorder()) {
    analysis.getBackedgeTakenCount(loop);
    analysis.getConstantMaxBackedgeTakenCount(loop);
    analysis.getSymbolicMaxBackedgeTakenCount(loop);
  }
}

int main(int count, char **arguments) {
  std::chrono::duration<double> parsing{}, analysing{};
  for (char *file : llvm::ArrayRef(arguments + 1, count - 1)) {
    llvm::LLVMContext context;
    llvm::SMDiagnostic fault;
    auto start = Clock::now();
    auto module = llvm::parseAssemblyFile(file, fault, context);
    if (!module) {
      fault.print(arguments[0], llvm::errs());
      return 2;
    }
    auto middle = Clock::now();
    llvm::TargetLibraryInfoImpl target(module->getTargetTriple());
    for (llvm::Function &function : *module)
      if (!function.empty())
        countLoops(function, target);
    parsing += middle - start;
    analysing += Clock::now() - middle;
  }
  std::printf("%f %f\n", parsing.count(), analysing.count());
}
