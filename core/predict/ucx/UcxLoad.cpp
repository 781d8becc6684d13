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

// Parts of the command line, and what to call them.
constexpr std::tuple<std::string_view, UcxLoad, const char*> ucxLoadByArgument[] = {
    {"mca pml ob1|mca pml cm|mca pml ^ucx", UcxLoad::Nothing, "Open MPI is told not to use it"},
    {"nixlconnector|connector nixl|connector=nixl|backend nixl|backend=nixl", UcxLoad::GpuMemory,
     "the job asks for NIXL"},
    {" -d cuda| -d rocm|--accelerator cuda|gpu/aware on", UcxLoad::GpuMemory, "the job asks for GPU-aware MPI"},
};

bool fitsUcxSign(const UcxLoadSign& sign, std::string_view text) {
    return std::ranges::any_of(splitWords(sign.patterns), [&](auto pattern) { return matchesPattern(text, pattern); });
}

UcxCargo shownCargo(const View& view) {
    const Job& job = *view.job;
    for (const UcxLoadSign& sign : ucxLoadBySetting)
        for (const auto& [name, variable] : view.environment->variables)
            if (fitsUcxSign(sign, name + "=" + variable.text.value_or("")))
                return {sign.load, "it sets " + quote(name)};
    for (const auto& [parts, load, reason] : ucxLoadByArgument)
        if (std::ranges::any_of(split(parts, '|'), [&job](auto part) { return hasText(job.commandLine, part); }))
            return {load, reason};
    // Launches with the same settings are one job, which is then the file's only one.
    Names programs = job.name.empty() ? job.programs : Names();
    programs.push_back(job.command);
    for (const UcxLoadSign& sign : ucxLoadByProgram)
        for (const std::string& program : programs)
            if (fitsUcxSign(sign, program))
                return {sign.load, "it runs " + quote(program)};
    const bool usesMpirun = job.launcher == Launcher::Mpirun;
    if (!usesMpirun && (job.launcher == Launcher::Torchrun || contains(job.programs, "torchrun")))
        return {UcxLoad::Nothing, "torchrun starts it, without MPI"};
    return {UcxLoad::Perhaps, "Weft does not know its program"};
}

} // namespace

UcxCargo ucxCargoOf(const View& view) {
    UcxCargo cargo = view.job->ucxLoad ? UcxCargo{*view.job->ucxLoad, "you said so"} : shownCargo(view);
    const std::string* sideChannel = view.text("VLLM_NIXL_SIDE_CHANNEL_HOST");
    cargo.staysOnNode = sideChannel && (*sideChannel == "localhost" || sideChannel->starts_with("127."));
    return cargo;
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
