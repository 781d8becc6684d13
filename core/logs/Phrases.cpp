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
    EventKind sign;
    std::string_view also = {};
};

// Distinct enough to be recognised where another program quotes them.
constexpr Wording ncclWarnings[] = {
    {"Got completion ", EventKind::Completion, " with "},
    {"NET/OFI Request", EventKind::Completion, "completed with error"},
    {"Call to ibv_modify_qp failed", EventKind::QpRetry, "retrying"},
    {"Call to ibv_", EventKind::Memlock, "Cannot allocate memory"},
    {"Call to ibv_modify_qp failed", EventKind::QpConnect},
    {"Call to ibv_reg_", EventKind::Registration, "failed"},
    {"Call to ibv_open_device failed", EventKind::DeviceClosed},
    {"Unable to open device", EventKind::DeviceClosed, "NET/IB"},
    {" async ", EventKind::PortDown, "port error"},
    {" async ", EventKind::PortUp, "port active"},
    {"GID table change", EventKind::GidChanged},
    {" async ", EventKind::ManagerActivity, "client reregistration"},
    {" async ", EventKind::ManagerActivity, "SM change"},
    {" async ", EventKind::ManagerActivity, "LID change"},
    {" async ", EventKind::ManagerActivity, "P_Key change"},
    {" async ", EventKind::ManagerActivity, "communication established"},
    {" async ", EventKind::AdapterFailed, ": local catastrophic error"},
    {" async ", EventKind::QueuePairEvent, "NET/IB"},
    {"Bootstrap : no socket interface found", EventKind::NoInterface},
    {"NET/Socket : no interface found", EventKind::NoInterface},
    {"NET/IB : No IP interface found", EventKind::NoInterface},
    {"No usable listening interface found", EventKind::NoSubnetInterface},
    {"Net : No interface found in the same subnet", EventKind::NoSubnetInterface},
    {"Error: network ", EventKind::NetworkMissing, " not found"},
    {"Failed to initialize any NET plugin", EventKind::NetworkMissing},
    {"Connection closed by remote peer", EventKind::PeerClosed},
    {"ProgressOpt: Call to ", EventKind::PeerClosed},
    {"StartConnect", EventKind::ConnectRetry, "retrying"},
    {"PollConnect", EventKind::ConnectRetry, "retrying"},
    {"StartConnect", EventKind::ConnectFailed},
    {"PollConnect", EventKind::ConnectFailed},
    {"exceeded error retry count", EventKind::ConnectFailed, "onnect"},
    {"socketFinalizeAccept: wrong ", EventKind::WrongHandshake},
    {"different link_layer", EventKind::LinkLayerClash},
    {"Attempted to connect incompatible devices", EventKind::LinkLayerClash},
    {"device is incompatible with the local", EventKind::LinkLayerClash},
    {"Attempted to merge incompatible devices", EventKind::MergeRefused},
    {"Tried merging multiple devices together and failed", EventKind::FusionFailed},
    {"failed to extend /dev/shm", EventKind::ShmFull},
    {"Error while creating shared memory segment", EventKind::ShmFull},
    {"Error while attaching to shared memory segment", EventKind::ShmVanished},
    {"unlink shared memory", EventKind::ShmVanished, "failed"},
    {"Duplicate GPU detected", EventKind::SharedGpu},
    {"Multiple Ranks are using the same GPU", EventKind::SharedGpu},
    {"Mismatched NCCL version detected", EventKind::VersionClash},
    {"Unrecognized element token", EventKind::BadValue},
    {"Unrecognized prefix token", EventKind::BadValue},
    {"Invalid NCCL_COMM_ID", EventKind::BadValue},
    {"algorithm/protocol available", EventKind::NoAlgorithm},
    {"essage truncated : receiv", EventKind::SizeMismatch},
    {"collective mismatch error", EventKind::SizeMismatch},
    {"Bootstrap Root : mismatch", EventKind::SizeMismatch},
    {"Failed to bind NVLink SHARP", EventKind::Nvls},
    {"MNNVL (cliqueSize", EventKind::Mnnvl, "but not"},
    {"MNNVL is not supported on this system", EventKind::MnnvlInsisted},
    {"Cuda failure ", EventKind::Cuda},
    {"HIP failure", EventKind::Cuda},
    {"SHARP coll init error", EventKind::SharpFailed},
    {"SHARP group create", EventKind::SharpFailed},
    {"sharp_coll_caps_query failed", EventKind::SharpFailed},
    {"Cannot initialize CollNet", EventKind::SharpFailed},
    {"Datatypes not supported", EventKind::SharpTypes, "SHARP"},
    {"fallback to non-sharp", EventKind::SharpDeclined},
    {"communicator encountered a fatal error", EventKind::Aftermath},
};

// Too common a wording to trust without NCCL's prefix.
constexpr Wording prefixedWarnings[] = {
    {"onnect to ", EventKind::ConnectFailed, " failed"},
    {"Connection reset by peer", EventKind::PeerClosed},
    {"Broken pipe", EventKind::PeerClosed},
    {"Failed to open libibverbs", EventKind::NoVerbsLibrary},
    {"NET/OFI", EventKind::Memlock, "Cannot allocate memory"},
    {"NET/OFI", EventKind::Registration, "Unable to register memory"},
    {"NET/OFI", EventKind::PluginFailed, "initialization failed"},
    {"NET/OFI", EventKind::PluginFailed, "Failed to initialize"},
    {"NET/OFI", EventKind::PluginFailed, "Unable to find a protocol"},
    {"NET/OFI", EventKind::PluginFailed, "No eligible providers"},
    {"NET/OFI", EventKind::PluginFailed, "Only EFA provider is supported"},
    {"posix_fallocate failed", EventKind::ShmFull, "No space left"},
    {"[Service thread] Accept failed", EventKind::ServiceClosed},
    {"[Service thread] Could not receive type", EventKind::ServiceClosed},
    {"Failed to execute operation Close", EventKind::ServiceClosed},
    {"[Service thread]", EventKind::Aftermath},
    {"[Proxy Service", EventKind::Aftermath},
    {"Socket recv failed while polling", EventKind::Aftermath},
    {"commReclaim:", EventKind::Aftermath},
    {"Got CQE with error", EventKind::Aftermath},
    {"Attempt to use communicator", EventKind::Aftermath},
    {"hipIpcGetMemHandle failed", EventKind::Cuda},
    {"failed to open CUDA IPC handle", EventKind::Cuda},
    {"MSCCL++: Cannot enable", EventKind::OptionalPlugin},
    {"pfn_hsa_system_get_info failed", EventKind::LibraryProbe},
    {"NUMA auto balancing", EventKind::HostAdvice},
    {"iommu=pt", EventKind::HostAdvice},
    {"HSA_FORCE_FINE_GRAIN_PCIE", EventKind::HostAdvice},
};

constexpr Wording otherLines[] = {
    {"(synd 0x", EventKind::Completion},
    {"vendor_err 0x", EventKind::Completion},
    {"got completion with error", EventKind::Completion},
    {"_handle_error():", EventKind::Completion, "<warn>"},
    {"UCX  DEBUG", EventKind::Hint},
    {"UCX  TRACE", EventKind::Hint},
    {"UCX  INFO", EventKind::Hint},
    {"UCX  DIAG", EventKind::Hint},
    {"IB Async event on ", EventKind::ManagerActivity, "client reregistration"},
    {"IB Async event on ", EventKind::ManagerActivity, "SM change"},
    {"IB Async event on ", EventKind::ManagerActivity, "LID change"},
    {"IB Async event on ", EventKind::PortDown, "port error"},
    {"IB Async event on ", EventKind::PortUp, "port active"},
    {"RDMA_CM_EVENT_DEVICE_REMOVAL", EventKind::AdapterFailed},
    {"UCX  ", EventKind::UcxNoDevice, "network device"},
    {"UCX  ", EventKind::UcxNoTransport, "not available, please use one or more of"},
    {"no usable transports/devices", EventKind::UcxNothingLeft},
    {"The TLs list is empty", EventKind::UcxNothingLeft},
    {"UCX  ", EventKind::UcxBadValue, "Invalid value for "},
    {"UCX  ", EventKind::UcxUnreachable, " transport to "},
    {"UCX  ", EventKind::UcxUnusedName, "unused env"},
    {"UCX  ", EventKind::Memlock, "max locked memory"},
    {"UCX  ", EventKind::Memlock, "failed: Cannot allocate memory"},
    {"UCX  ", EventKind::Hint, "UCX_WARN_UNUSED_ENV_VARS"},
    {"UCX  WARN", EventKind::Warning},
    {"UCX  ERROR", EventKind::Warning},
    {"UCX  FATAL", EventKind::Warning},
    {"libibverbs: Warning", EventKind::NoVerbsProvider, "does not support the kernel ABI"},
    {"libibverbs: Warning", EventKind::NoVerbsProvider, "no userspace device-specific driver"},
    {"libibverbs: Warning", EventKind::NoVerbsProvider, "couldn't open config directory"},
    {"libibverbs: Warning", EventKind::LibraryProbe, "couldn't load driver"},
    {"libibverbs: Warning", EventKind::MemlockLimit, "RLIMIT_MEMLOCK"},
    {"No Aggregation Manager", EventKind::SharpFailed},
    {"Failed to connect to Aggregation Manager", EventKind::SharpFailed},
    {"no AM service record found", EventKind::SharpFailed},
    {"Failed to lock SAT tree", EventKind::SharpFailed},
    {" unique id ", EventKind::SharpFailed, " ERROR "},
    {" ERROR sharp_", EventKind::SharpFailed},
    {"Using the loopback address as fallback", EventKind::GlooLoopback},
    {"Gloo connectFullMesh failed", EventKind::GlooMesh},
    {"gloo/transport/tcp", EventKind::GlooNoInterface, "Unable to find address for"},
    {"gloo/transport/tcp", EventKind::GlooMesh, "] connect ["},
    {"client socket has timed out after", EventKind::ConnectFailed},
    {"Watchdog caught collective operation timeout", EventKind::Timeout},
    {"watchdog got stuck", EventKind::Timeout},
    {"DUE TO TIME LIMIT", EventKind::TimeLimit},
    {": Out Of Memory", EventKind::OutOfMemory, "srun: error"},
    {"oom-kill event", EventKind::OutOfMemory},
    {"oom_kill event", EventKind::OutOfMemory},
    {"OOMKilled", EventKind::OutOfMemory},
    {"Test timeout (", EventKind::Timeout},
    {"Test NCCL failure", EventKind::Failure},
    {"Test CUDA failure", EventKind::Cuda},
    {"torch.OutOfMemoryError", EventKind::Cuda},
    {"CUDA out of memory", EventKind::Cuda},
    {": CUDA error: ", EventKind::Cuda},
    {": HIP error: ", EventKind::Cuda},
    {"Memory access fault by GPU", EventKind::Cuda},
    {"NVRM: Xid", EventKind::Cuda},
    {"Check failed: ", EventKind::Exception},
    {"NCCL operation", EventKind::Failure, " failed"},
    {"terminated with exception", EventKind::Failure},
    {"terminate called after throwing", EventKind::Failure},
    {"failed (exitcode: ", EventKind::Failure},
    {"DUE TO NODE FAILURE", EventKind::Failure},
    {"Bus error", EventKind::Failure},
    {"NCCL error", EventKind::Failure, ":"},
    {"DistBackendError", EventKind::Failure},
    {"DistNetworkError", EventKind::Failure},
    {"DistStoreError", EventKind::Failure},
    {"ChildFailedError", EventKind::Failure},
    {"srun: error: ", EventKind::Failure, ": task"},
    {"exited on signal", EventKind::Failure},
    {"exited with non-zero status", EventKind::Failure},
    {"Segmentation fault", EventKind::Failure},
    {"Process received signal", EventKind::Failure},
    {"noticed that process rank", EventKind::Failure},
    {"was unable to launch", EventKind::Failure},
    {"MPI_ABORT was invoked", EventKind::Failure},
    {"aborting the MPI job", EventKind::Failure},
    {"BAD TERMINATION OF ONE", EventKind::Failure},
    {"Terminating process ", EventKind::Failure, " via signal"},
    {"exits with return code", EventKind::Failure},
    {"ray.exceptions.", EventKind::Failure, "Error"},
    {"Fatal Python error", EventKind::Failure},
    {"died from signal", EventKind::Failure},
    {"Caught signal ", EventKind::Failure, " :0:"},
    {"(core dumped)", EventKind::Failure},
    {" Killed  ", EventKind::Failure, ": line "},
    {" Fatal: ", EventKind::Failure, ".c:"},
    {"transport selected:", EventKind::Invented},
};

// `text` is how the message begins.
constexpr Wording infoLines[] = {
    {"NET/IB : No device found", EventKind::NoDevice},
    {"NET/Plugin", EventKind::SymbolProbe, " symbol"},
    {"NET/Plugin", EventKind::NoPlugin, "Could not find"},
    {"NET/Plugin", EventKind::NoPlugin, "No plugin found"},
    {"NET/Plugin", EventKind::NoPlugin, "Plugin load"},
    {"NET/Plugin", EventKind::NoPlugin, "Using internal"},
    {"NET/OFI", EventKind::PluginFailed, "No eligible providers"},
    {"ncclOsDlopen(", EventKind::OptionalPlugin},
    {"TUNER/Plugin", EventKind::OptionalPlugin},
    {"PROFILER/Plugin", EventKind::OptionalPlugin},
    {"ENV/Plugin", EventKind::OptionalPlugin},
    {"GIN/Plugin", EventKind::OptionalPlugin, " to "},
    {"GIN/Plugin: Could not", EventKind::OptionalPlugin},
    {"RMA/Plugin: Could not", EventKind::OptionalPlugin},
    {"RMA/Plugin: Failed", EventKind::OptionalPlugin},
    {"Failed to initialize any GIN plugin", EventKind::OptionalPlugin},
    {"Failed to initialize NET plugin IB", EventKind::NoDevice},
    {"Failed to initialize NET plugin", EventKind::PluginFailed},
    {"Failed to open libibverbs", EventKind::NoVerbsLibrary},
    {"Failed to open libmlx5", EventKind::LibraryProbe},
    {"Count not open", EventKind::NoVerbsLibrary, "libibverbs.so.1"},
    {"Count not open", EventKind::LibraryProbe},
    {"Could not open", EventKind::NoVerbsLibrary, "libibverbs.so.1"},
    {"Could not get speed from", EventKind::NoSpeed},
    {"Call to ibv_modify_qp failed", EventKind::QpRetry},
    {"Call to connect returned", EventKind::ConnectRetry},
    {"socket", EventKind::ConnectRetry, "retrying"},
    {"socketFinalizeAccept", EventKind::WrongHandshake, "magic"},
    {"ncclOsSocket", EventKind::ConnectRetry, "retrying"},
    {"dlvsym failed", EventKind::SymbolProbe},
    {"External network plugin", EventKind::PluginFailed, "unsupported"},
    {"SHARP: Group size", EventKind::SharpDeclined},
    {"SHARP: Set to disable", EventKind::SharpDeclined},
    {"Invalid value", EventKind::BadValue},
    {"NVLS multicast support is not", EventKind::NoMulticast},
    {"Using non-device net plugin", EventKind::HostPlugin},
    {"RAS client listening socket", EventKind::RasSocket},
    {"[Service thread] Connection closed", EventKind::ServiceClosed},
    {"GPU Direct RDMA Disabled for GPU", EventKind::DistantPair},
    {"transport selected:", EventKind::Invented},
    {"Using ", EventKind::Invented, " channels, "},
};

std::optional<EventKind> firstFitting(std::span<const Wording> table, std::string_view text) {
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

EventKind signOfWarning(std::string_view message, std::string_view lead) {
    const auto sign = firstFitting(ncclWarnings, message);
    if (sign == EventKind::Cuda && !hasText(message, "out of memory"))
        return hasText(lead, "nvls.cc")       ? EventKind::Nvls
               : hasText(lead, "shmutils.cc") ? EventKind::Aftermath
                                              : EventKind::Cuda;
    if (sign)
        return *sign;
    if (hasText(lead, "ras/") && hasText(message, "bind failed"))
        return EventKind::RasSocket;
    return firstFitting(prefixedWarnings, message).value_or(EventKind::Warning);
}

std::optional<EventKind> signOfInfo(std::string_view message) {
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
    return sign && sign != EventKind::Hint ? std::optional(Phrase{*sign}) : std::nullopt;
}

} // namespace weft::logs
