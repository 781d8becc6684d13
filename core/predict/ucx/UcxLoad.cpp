#include "predict/ucx/UcxLoad.h"

#include <fmt/format.h>

namespace weft {
namespace {

// The first row that fits decides. Each holds shell patterns, for NAME=VALUE or for the program.
struct UcxLoadSign {
    std::string_view patterns;
    UcxLoad load;
};

constexpr UcxLoadSign ucxLoadBySetting[] = {
    {"NCCL_PLUGIN_P2P=[uU][cC][xX]* NIXL_*=* VLLM_NIXL_*=* SGLANG_DISAGGREGATION_NIXL_*=* TRTLLM_USE_UCX_KVCACHE=1 "
     "TRTLLM_USE_NIXL_KVCACHE=1",
     UcxLoad::GpuMemory},
    {"OMPI_MCA_pml=ob1 OMPI_MCA_pml=cm OMPI_MCA_pml=^ucx", UcxLoad::Nothing},
};

constexpr UcxLoadSign ucxLoadByProgram[] = {
    {"nixlbench nixl_test kvbench", UcxLoad::GpuMemory},
    {"osu_* IMB-* xhpl* hpl.sh xhpcg hpcg.sh gmx_mpi lmp lmp_* vasp_* pw.x cp2k.psmp wrf.exe ucx_perftest",
     UcxLoad::MpiData},
    {"*_perf *_perf_mpi", UcxLoad::StartUp},
};

bool fitsUcxSign(const UcxLoadSign& sign, std::string_view text) {
    return std::ranges::any_of(splitWords(sign.patterns), [&](auto pattern) { return matchesPattern(text, pattern); });
}

} // namespace

UcxCargo ucxCargoOf(const View& view) {
    const Job& job = *view.job;
    if (job.ucxLoad)
        return {*job.ucxLoad, "you said so"};
    for (const UcxLoadSign& sign : ucxLoadBySetting)
        for (const auto& [name, variable] : view.environment->variables)
            if (fitsUcxSign(sign, name + "=" + variable.text.value_or("")))
                return {sign.load, "it sets " + quote(name)};
    for (const UcxLoadSign& sign : ucxLoadByProgram)
        if (fitsUcxSign(sign, job.command))
            return {sign.load, "it runs " + quote(job.command)};
    const bool usesMpirun = job.launcher == Launcher::Mpirun;
    if (!usesMpirun && (job.launcher == Launcher::Torchrun || contains(job.programs, "torchrun")))
        return {UcxLoad::Nothing, "torchrun starts it, without MPI"};
    return {UcxLoad::Perhaps, "Weft does not know its program"};
}

std::string_view describe(UcxLoad load) {
    constexpr std::string_view words[] = {"nothing", "only the start-up", "perhaps MPI's data", "MPI's data",
                                          "GPU memory"};
    return words[static_cast<std::size_t>(load)];
}

std::span<const std::string_view> spellings(UcxLoad) {
    static constexpr std::string_view words[] = {"nothing", "start-up", "", "mpi-data", "gpu-memory"};
    return words;
}

} // namespace weft
