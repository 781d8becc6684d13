#include "logs/Phrases.h"

#include "logs/Scanning.h"

#include <array>
#include <cstring>
#include <span>

namespace weft::logs {
namespace {

// In each table the first row that fits wins.
struct Wording {
    std::string_view text;
    Sign sign;
    std::string_view also = {};
};

// Distinct enough to be recognised where another program quotes them.
constexpr Wording ncclWarnings[] = {
    {"Got completion ", Sign::Completion, " with "},
    {"NET/OFI Request", Sign::Completion, "completed with error"},
    {"Call to ibv_modify_qp failed", Sign::QpRetry, "retrying"},
    {"Call to ibv_", Sign::Memlock, "Cannot allocate memory"},
    {"Call to ibv_modify_qp failed", Sign::QpConnect},
    {"Call to ibv_reg_", Sign::Registration, "failed"},
    {"Call to ibv_open_device failed", Sign::DeviceClosed},
    {"Unable to open device", Sign::DeviceClosed, "NET/IB"},
    {" async ", Sign::PortDown, "port error"},
    {" async ", Sign::PortUp, "port active"},
    {"GID table change", Sign::GidChanged},
    {" async ", Sign::ManagerActivity, "client reregistration"},
    {" async ", Sign::ManagerActivity, "SM change"},
    {" async ", Sign::ManagerActivity, "LID change"},
    {" async ", Sign::ManagerActivity, "P_Key change"},
    {" async ", Sign::ManagerActivity, "communication established"},
    {" async ", Sign::AdapterFailed, ": local catastrophic error"},
    {" async ", Sign::QueuePairEvent, "NET/IB"},
    {"Bootstrap : no socket interface found", Sign::NoInterface},
    {"NET/Socket : no interface found", Sign::NoInterface},
    {"NET/IB : No IP interface found", Sign::NoInterface},
    {"No usable listening interface found", Sign::NoSubnetInterface},
    {"Net : No interface found in the same subnet", Sign::NoSubnetInterface},
    {"Error: network ", Sign::NetworkMissing, " not found"},
    {"Failed to initialize any NET plugin", Sign::NetworkMissing},
    {"Connection closed by remote peer", Sign::PeerClosed},
    {"ProgressOpt: Call to ", Sign::PeerClosed},
    {"StartConnect", Sign::ConnectRetry, "retrying"},
    {"PollConnect", Sign::ConnectRetry, "retrying"},
    {"StartConnect", Sign::ConnectFailed},
    {"PollConnect", Sign::ConnectFailed},
    {"exceeded error retry count", Sign::ConnectFailed, "onnect"},
    {"socketFinalizeAccept: wrong ", Sign::WrongHandshake},
    {"different link_layer", Sign::LinkLayerClash},
    {"Attempted to connect incompatible devices", Sign::LinkLayerClash},
    {"device is incompatible with the local", Sign::LinkLayerClash},
    {"Attempted to merge incompatible devices", Sign::MergeRefused},
    {"Tried merging multiple devices together and failed", Sign::FusionFailed},
    {"failed to extend /dev/shm", Sign::ShmFull},
    {"Error while creating shared memory segment", Sign::ShmFull},
    {"Error while attaching to shared memory segment", Sign::ShmVanished},
    {"unlink shared memory", Sign::ShmVanished, "failed"},
    {"Duplicate GPU detected", Sign::SharedGpu},
    {"Multiple Ranks are using the same GPU", Sign::SharedGpu},
    {"Mismatched NCCL version detected", Sign::VersionClash},
    {"Unrecognized element token", Sign::BadValue},
    {"Unrecognized prefix token", Sign::BadValue},
    {"Invalid NCCL_COMM_ID", Sign::BadValue},
    {"algorithm/protocol available", Sign::NoAlgorithm},
    {"essage truncated : receiv", Sign::SizeMismatch},
    {"collective mismatch error", Sign::SizeMismatch},
    {"Bootstrap Root : mismatch", Sign::SizeMismatch},
    {"Failed to bind NVLink SHARP", Sign::Nvls},
    {"MNNVL (cliqueSize", Sign::Mnnvl, "but not"},
    {"MNNVL is not supported on this system", Sign::MnnvlInsisted},
    {"Cuda failure ", Sign::Cuda},
    {"HIP failure", Sign::Cuda},
    {"SHARP coll init error", Sign::SharpFailed},
    {"SHARP group create", Sign::SharpFailed},
    {"sharp_coll_caps_query failed", Sign::SharpFailed},
    {"Cannot initialize CollNet", Sign::SharpFailed},
    {"Datatypes not supported", Sign::SharpTypes, "SHARP"},
    {"fallback to non-sharp", Sign::SharpDeclined},
    {"communicator encountered a fatal error", Sign::Aftermath},
};

// Too common a wording to trust without NCCL's prefix.
constexpr Wording prefixedWarnings[] = {
    {"onnect to ", Sign::ConnectFailed, " failed"},
    {"Connection reset by peer", Sign::PeerClosed},
    {"Broken pipe", Sign::PeerClosed},
    {"Failed to open libibverbs", Sign::NoVerbsLibrary},
    {"NET/OFI", Sign::Memlock, "Cannot allocate memory"},
    {"NET/OFI", Sign::Registration, "Unable to register memory"},
    {"NET/OFI", Sign::PluginFailed, "initialization failed"},
    {"NET/OFI", Sign::PluginFailed, "Failed to initialize"},
    {"NET/OFI", Sign::PluginFailed, "Unable to find a protocol"},
    {"NET/OFI", Sign::PluginFailed, "No eligible providers"},
    {"NET/OFI", Sign::PluginFailed, "Only EFA provider is supported"},
    {"posix_fallocate failed", Sign::ShmFull, "No space left"},
    {"[Service thread] Accept failed", Sign::ServiceClosed},
    {"[Service thread] Could not receive type", Sign::ServiceClosed},
    {"Failed to execute operation Close", Sign::ServiceClosed},
    {"[Service thread]", Sign::Aftermath},
    {"[Proxy Service", Sign::Aftermath},
    {"Socket recv failed while polling", Sign::Aftermath},
    {"commReclaim:", Sign::Aftermath},
    {"Got CQE with error", Sign::Aftermath},
    {"Attempt to use communicator", Sign::Aftermath},
    {"hipIpcGetMemHandle failed", Sign::Cuda},
    {"failed to open CUDA IPC handle", Sign::Cuda},
    {"MSCCL++: Cannot enable", Sign::OptionalPlugin},
    {"pfn_hsa_system_get_info failed", Sign::LibraryProbe},
    {"NUMA auto balancing", Sign::HostAdvice},
    {"iommu=pt", Sign::HostAdvice},
    {"HSA_FORCE_FINE_GRAIN_PCIE", Sign::HostAdvice},
};

constexpr Wording otherLines[] = {
    {"(synd 0x", Sign::Completion},
    {"vendor_err 0x", Sign::Completion},
    {"got completion with error", Sign::Completion},
    {"_handle_error():", Sign::Completion, "<warn>"},
    {"UCX  DEBUG", Sign::Hint},
    {"UCX  TRACE", Sign::Hint},
    {"UCX  INFO", Sign::Hint},
    {"UCX  DIAG", Sign::Hint},
    {"IB Async event on ", Sign::ManagerActivity, "client reregistration"},
    {"IB Async event on ", Sign::ManagerActivity, "SM change"},
    {"IB Async event on ", Sign::ManagerActivity, "LID change"},
    {"IB Async event on ", Sign::PortDown, "port error"},
    {"IB Async event on ", Sign::PortUp, "port active"},
    {"RDMA_CM_EVENT_DEVICE_REMOVAL", Sign::AdapterFailed},
    {"UCX  ", Sign::UcxNoDevice, "network device"},
    {"UCX  ", Sign::UcxNoTransport, "not available, please use one or more of"},
    {"no usable transports/devices", Sign::UcxNothingLeft},
    {"The TLs list is empty", Sign::UcxNothingLeft},
    {"UCX  ", Sign::UcxBadValue, "Invalid value for "},
    {"UCX  ", Sign::UcxUnreachable, " transport to "},
    {"UCX  ", Sign::UcxUnusedName, "unused env"},
    {"UCX  ", Sign::Memlock, "max locked memory"},
    {"UCX  ", Sign::Memlock, "failed: Cannot allocate memory"},
    {"UCX  ", Sign::Hint, "UCX_WARN_UNUSED_ENV_VARS"},
    {"UCX  WARN", Sign::Warning},
    {"UCX  ERROR", Sign::Warning},
    {"UCX  FATAL", Sign::Warning},
    {"libibverbs: Warning", Sign::NoVerbsProvider, "does not support the kernel ABI"},
    {"libibverbs: Warning", Sign::NoVerbsProvider, "no userspace device-specific driver"},
    {"libibverbs: Warning", Sign::NoVerbsProvider, "couldn't open config directory"},
    {"libibverbs: Warning", Sign::LibraryProbe, "couldn't load driver"},
    {"libibverbs: Warning", Sign::MemlockLimit, "RLIMIT_MEMLOCK"},
    {"No Aggregation Manager", Sign::SharpFailed},
    {"Failed to connect to Aggregation Manager", Sign::SharpFailed},
    {"no AM service record found", Sign::SharpFailed},
    {"Failed to lock SAT tree", Sign::SharpFailed},
    {" unique id ", Sign::SharpFailed, " ERROR "},
    {" ERROR sharp_", Sign::SharpFailed},
    {"Using the loopback address as fallback", Sign::GlooLoopback},
    {"Gloo connectFullMesh failed", Sign::GlooMesh},
    {"gloo/transport/tcp", Sign::GlooNoInterface, "Unable to find address for"},
    {"gloo/transport/tcp", Sign::GlooMesh, "] connect ["},
    {"client socket has timed out after", Sign::ConnectFailed},
    {"Watchdog caught collective operation timeout", Sign::Timeout},
    {"watchdog got stuck", Sign::Timeout},
    {"DUE TO TIME LIMIT", Sign::TimeLimit},
    {": Out Of Memory", Sign::OutOfMemory, "srun: error"},
    {"oom-kill event", Sign::OutOfMemory},
    {"oom_kill event", Sign::OutOfMemory},
    {"OOMKilled", Sign::OutOfMemory},
    {"Test timeout (", Sign::Timeout},
    {"Test NCCL failure", Sign::Failure},
    {"Test CUDA failure", Sign::Cuda},
    {"torch.OutOfMemoryError", Sign::Cuda},
    {"CUDA out of memory", Sign::Cuda},
    {": CUDA error: ", Sign::Cuda},
    {": HIP error: ", Sign::Cuda},
    {"Memory access fault by GPU", Sign::Cuda},
    {"NVRM: Xid", Sign::Cuda},
    {"Check failed: ", Sign::Exception},
    {"NCCL operation", Sign::Failure, " failed"},
    {"terminated with exception", Sign::Failure},
    {"terminate called after throwing", Sign::Failure},
    {"failed (exitcode: ", Sign::Failure},
    {"DUE TO NODE FAILURE", Sign::Failure},
    {"Bus error", Sign::Failure},
    {"NCCL error", Sign::Failure, ":"},
    {"DistBackendError", Sign::Failure},
    {"DistNetworkError", Sign::Failure},
    {"DistStoreError", Sign::Failure},
    {"ChildFailedError", Sign::Failure},
    {"srun: error: ", Sign::Failure, ": task"},
    {"exited on signal", Sign::Failure},
    {"exited with non-zero status", Sign::Failure},
    {"Segmentation fault", Sign::Failure},
    {"Process received signal", Sign::Failure},
    {"noticed that process rank", Sign::Failure},
    {"was unable to launch", Sign::Failure},
    {"MPI_ABORT was invoked", Sign::Failure},
    {"aborting the MPI job", Sign::Failure},
    {"BAD TERMINATION OF ONE", Sign::Failure},
    {"Terminating process ", Sign::Failure, " via signal"},
    {"exits with return code", Sign::Failure},
    {"ray.exceptions.", Sign::Failure, "Error"},
    {"Fatal Python error", Sign::Failure},
    {"died from signal", Sign::Failure},
    {"Caught signal ", Sign::Failure, " :0:"},
    {"(core dumped)", Sign::Failure},
    {" Killed  ", Sign::Failure, ": line "},
    {" Fatal: ", Sign::Failure, ".c:"},
    {"transport selected:", Sign::Invented},
};

// `text` is how the message begins.
constexpr Wording infoLines[] = {
    {"NET/IB : No device found", Sign::NoDevice},
    {"NET/Plugin", Sign::SymbolProbe, " symbol"},
    {"NET/Plugin", Sign::NoPlugin, "Could not find"},
    {"NET/Plugin", Sign::NoPlugin, "No plugin found"},
    {"NET/Plugin", Sign::NoPlugin, "Plugin load"},
    {"NET/Plugin", Sign::NoPlugin, "Using internal"},
    {"NET/OFI", Sign::PluginFailed, "No eligible providers"},
    {"ncclOsDlopen(", Sign::OptionalPlugin},
    {"TUNER/Plugin", Sign::OptionalPlugin},
    {"PROFILER/Plugin", Sign::OptionalPlugin},
    {"ENV/Plugin", Sign::OptionalPlugin},
    {"GIN/Plugin", Sign::OptionalPlugin, " to "},
    {"GIN/Plugin: Could not", Sign::OptionalPlugin},
    {"RMA/Plugin: Could not", Sign::OptionalPlugin},
    {"RMA/Plugin: Failed", Sign::OptionalPlugin},
    {"Failed to initialize any GIN plugin", Sign::OptionalPlugin},
    {"Failed to initialize NET plugin IB", Sign::NoDevice},
    {"Failed to initialize NET plugin", Sign::PluginFailed},
    {"Failed to open libibverbs", Sign::NoVerbsLibrary},
    {"Failed to open libmlx5", Sign::LibraryProbe},
    {"Count not open", Sign::NoVerbsLibrary, "libibverbs.so.1"},
    {"Count not open", Sign::LibraryProbe},
    {"Could not open", Sign::NoVerbsLibrary, "libibverbs.so.1"},
    {"Could not get speed from", Sign::NoSpeed},
    {"Call to ibv_modify_qp failed", Sign::QpRetry},
    {"Call to connect returned", Sign::ConnectRetry},
    {"socket", Sign::ConnectRetry, "retrying"},
    {"socketFinalizeAccept", Sign::WrongHandshake, "magic"},
    {"ncclOsSocket", Sign::ConnectRetry, "retrying"},
    {"dlvsym failed", Sign::SymbolProbe},
    {"External network plugin", Sign::PluginFailed, "unsupported"},
    {"SHARP: Group size", Sign::SharpDeclined},
    {"SHARP: Set to disable", Sign::SharpDeclined},
    {"Invalid value", Sign::BadValue},
    {"NVLS multicast support is not", Sign::NoMulticast},
    {"Using non-device net plugin", Sign::HostPlugin},
    {"RAS client listening socket", Sign::RasSocket},
    {"[Service thread] Connection closed", Sign::ServiceClosed},
    {"GPU Direct RDMA Disabled for GPU", Sign::DistantPair},
    {"transport selected:", Sign::Invented},
    {"Using ", Sign::Invented, " channels, "},
};

std::optional<Sign> firstFitting(std::span<const Wording> table, std::string_view text) {
    for (const Wording& row : table)
        if (hasText(text, row.text) && hasText(text, row.also))
            return row.sign;
    return std::nullopt;
}

// Tells in one pass whether any row may fit, and for most lines none does. Every row has at least five characters,
// so it is enough to look at every second group of four.
class Sieve {
public:
    Sieve(std::initializer_list<std::span<const Wording>> tables) {
        for (const auto table : tables)
            for (const Wording& row : table)
                for (const std::size_t offset : {0U, 1U})
                    m_rows[slotOf(row.text.substr(offset))].push_back({row.text, offset});
    }

    bool passes(std::string_view line) const {
        for (std::size_t at = 0; at + 4 <= line.size(); at += 2)
            for (const auto& [text, offset] : m_rows[slotOf({line.data() + at, 4})])
                if (at >= offset && line.substr(at - offset).starts_with(text))
                    return true;
        return false;
    }

private:
    static constexpr unsigned slotBits = 13;

    static std::size_t slotOf(std::string_view text) {
        std::uint32_t group = 0;
        std::memcpy(&group, text.data(), sizeof group);
        return (group * 2654435761U) >> (32 - slotBits);
    }

    std::array<std::vector<std::pair<std::string_view, std::size_t>>, 1U << slotBits> m_rows;
};

static_assert(std::ranges::all_of(ncclWarnings, [](const Wording& row) { return row.text.size() >= 5; }));
static_assert(std::ranges::all_of(otherLines, [](const Wording& row) { return row.text.size() >= 5; }));

} // namespace

Sign signOfWarning(std::string_view message, std::string_view lead) {
    const auto sign = firstFitting(ncclWarnings, message);
    if (sign == Sign::Cuda && !hasText(message, "out of memory"))
        return hasText(lead, "nvls.cc") ? Sign::Nvls : hasText(lead, "shmutils.cc") ? Sign::Aftermath : Sign::Cuda;
    if (sign)
        return *sign;
    if (hasText(lead, "ras/") && hasText(message, "bind failed"))
        return Sign::RasSocket;
    return firstFitting(prefixedWarnings, message).value_or(Sign::Warning);
}

std::optional<Sign> signOfInfo(std::string_view message) {
    static const auto byInitial = [] {
        std::array<std::vector<Wording>, 256> rows;
        for (const Wording& row : infoLines)
            rows[static_cast<unsigned char>(row.text.front())].push_back(row);
        return rows;
    }();
    for (const Wording& row : byInitial[message.empty() ? 0 : static_cast<unsigned char>(message.front())])
        if (message.size() > 1 && message[1] == row.text[1] && message.starts_with(row.text) &&
            hasText(message, row.also))
            return row.sign;
    return std::nullopt;
}

std::optional<Phrase> phraseOfOtherLine(std::string_view line) {
    static const Sieve sieve{ncclWarnings, otherLines};
    if (!sieve.passes(line) || hasText(line, " NCCL TRACE "))
        return std::nullopt;
    if (const auto sign = firstFitting(ncclWarnings, line))
        return Phrase{*sign, true};
    const auto sign = firstFitting(otherLines, line);
    return sign && sign != Sign::Hint ? std::optional(Phrase{*sign}) : std::nullopt;
}

} // namespace weft::logs
