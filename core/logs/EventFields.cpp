#include "logs/Phrases.h"
#include "logs/Scanning.h"
#include "logs/UcxLines.h"
#include "model/Version.h"

#include <fmt/format.h>

namespace weft::logs {
namespace {

// "status=12", "status=IBV_WC_RETRY_EXC_ERR(12)" or "error 12,".
std::optional<int> statusIn(std::string_view message) {
    const auto status = wordAfter(message, "status=");
    if (status.empty())
        return numberAfter(message, "with error ");
    return hasText(status, "(") ? numberAfter(status, "(") : leadingNumber(status);
}

// UCX prints the adapter's syndrome on mlx5, and otherwise libibverbs' words for the status.
std::optional<int> ucxStatusIn(std::string_view message) {
    struct Status {
        int number;
        int syndrome;
        std::string_view words;
    };
    constexpr Status statuses[] = {
        {1, 0x1, "local length error"},           {2, 0x2, "local QP operation error"},
        {4, 0x4, "local protection error"},       {5, 0x5, "Flushed Error"},
        {9, 0x12, "remote invalid request"},      {10, 0x13, "remote access error"},
        {11, 0x14, "remote operation error"},     {12, 0x15, "transport retry counter exceeded"},
        {13, 0x16, "RNR retry counter exceeded"},
    };
    const auto syndrome = numberAfter(message, "(synd 0x", 16);
    for (const Status& status : statuses)
        if (syndrome ? *syndrome == status.syndrome : hasText(message, status.words))
            return status.number;
    return std::nullopt;
}

void readCompletion(Event& event, std::string_view message) {
    if (!hasText(message, "Got completion")) {
        event.isUcx = !hasText(message, "NET/OFI") && !hasText(message, "libfabric");
        event.code = ucxStatusIn(message);
        event.vendorCode = numberAfter(message, hasText(message, " vend 0x") ? " vend 0x" : "vendor_err 0x", 16);
        return;
    }
    event.code = statusIn(message);
    event.vendorCode = numberAfter(message, hasText(message, "vendor_err=") ? "vendor_err=" : "vendor err ");
    if (const auto peer = bareAddress(wordAfter(message, "from peer ")); peer != "with") // unless someone cut it out
        event.peer = peer;
    event.device = upTo(wordAfter(message, " hca "), "'");
    if (!hasText(message, "localGid"))
        return;
    event.localGid = Address::parse(wordAfter(message, "localGid"));
    event.remoteGid =
        Address::parse(upTo(wordAfter(message, hasText(message, "remoteGids") ? "remoteGids" : "remoteGid"), "'"));
}

void readQpConnect(Event& event, std::string_view message) {
    event.code = numberAfter(message, "failed with ");
    event.code = event.code ? event.code : numberAfter(message, "errno ");
    event.code = event.code ? event.code : errorNumberIn(message);
    event.device = upTo(wordAfter(message, "on dev "), ":");
    event.gidIndex = numberAfter(message, "local GID index ");
    event.localGid = Address::parse(wordAfter(after(message, "local GID index "), "local GID "));
    event.remoteGid = Address::parse(upTo(wordAfter(message, "remote GID "), "'"));
}

// The word that ends in "<port>".
std::string_view peerIn(std::string_view message) {
    for (const auto word : splitWords(message))
        if (const auto port = after(word, "<"); !port.empty() && isDecimal(port.front()))
            return bareAddress(word);
    return {};
}

std::string_view deviceOfAsyncEvent(std::string_view message) {
    const auto word = wordAfter(message, hasText(message, "IB Async event on ") ? "IB Async event on " : "NET/IB : ");
    return hasText(word, ":") ? upTo(word, ":") : std::string_view();
}

// Lines that differ only in their numbers are one event.
std::string withoutNumbers(std::string_view message) {
    std::string shape;
    for (const char c : message.substr(0, 80))
        if (!isDecimal(c))
            shape += c;
    return shape;
}

void readVersion(Event& event, std::string_view message) {
    const bool isRccl = hasText(message, "RCCL version");
    auto text = after(message, "CCL version");
    text.remove_prefix(std::min(text.find_first_not_of(" :"), text.size()));
    const auto version = Version::parse(text.substr(0, text.find_first_not_of("0123456789.")));
    event.detail = version ? version->text() : "";
    event.device = isRccl ? "RCCL" : "";
}

// "NVRM: Xid (PCI:0000:9a:00): 45, pid=7, name=python, Ch 00000001 caused by previous Xid 149", or an SXid likewise.
void readXid(Event& event, std::string_view message) {
    const auto rest = after(message, "Xid (");
    const auto earlier = numberAfter(rest, "caused by previous Xid ");
    event.code = earlier ? earlier : numberAfter(rest, "): ");
    if (!event.code) {
        const auto gpu = wordAfter(message, "NVRM: GPU ").substr(0, 20);
        event.detail = hasText(gpu, ".") ? fmt::format("the GPU at {}", upTo(gpu, ".")) : "";
        return;
    }
    if (event.cause == causeOf(EventKind::Xid))
        event.cause = causeOf(EventKind::Xid, event.code);
    const auto address = upTo(rest.substr(begins(rest, "PCI:") ? 4 : 0, 20), ")");
    event.detail = hasText(message, "SXid (") ? fmt::format("SXid {} on the NVSwitch at {}", *event.code, address)
                   : earlier ? fmt::format("work on the GPU at {} was ended by Xid {}", address, *event.code)
                             : fmt::format("Xid {} on the GPU at {}", *event.code, address);
}

// "NET/IB : mlx5_0:1 speed change detected: 400000 -> 200000 Mbps"
void readSpeedChange(Event& event, std::string_view message) {
    event.device = deviceOfAsyncEvent(message);
    event.code = numberAfter(message, " -> ");
    event.detail = wordAfter(message, "detected:");
}

// "[INFO] ECC: errors on rank(s) {2} in comm 0x1f", without what differs from one communicator to the next.
void readDiagnostic(Event& event, std::string_view message) {
    const auto result = begins(message, "[") ? trim(after(message, "]")) : message;
    const auto communicator = wordAfter(result, " in comm ");
    const std::string text = replaceAll(result.substr(0, 300), fmt::format(" in comm {}", upTo(communicator, ";")), "");
    event.detail = event.cause->usual.weight ? text : text.substr(0, std::min(text.find(':'), text.find(" in ")));
}

} // namespace

void readFields(Event& event, std::string_view message) {
    if (event.cause)
        event.sign = event.cause->sign;
    else
        event.cause = causeOf(event.sign);
    switch (event.sign) {
    case EventKind::Completion: readCompletion(event, message); break;
    case EventKind::QpConnect:
    case EventKind::QpRetry: readQpConnect(event, message); break;
    case EventKind::Version: readVersion(event, message); break;
    case EventKind::ConnectFailed:
    case EventKind::ConnectRetry:
    case EventKind::PeerClosed:
        event.code = event.cause->codes.empty() ? errorNumberIn(message) : event.cause->codes.front();
        event.peer = peerIn(message);
        break;
    case EventKind::PortDown:
    case EventKind::PortUp:
    case EventKind::GidChanged:
    case EventKind::ManagerActivity:
    case EventKind::AdapterEvent: event.device = deviceOfAsyncEvent(message); break;
    case EventKind::SpeedChange: readSpeedChange(event, message); break;
    case EventKind::FailedOver:
        event.code = numberAfter(message, hasText(message, "devIndex=") ? "devIndex=" : "Device ");
        break;
    case EventKind::Diagnostic: readDiagnostic(event, message); break;
    case EventKind::Xid: readXid(event, message); break;
    case EventKind::Preflight:
        event.device = upTo(wordAfter(message, ": rail "), ":");
        event.detail = after(after(message, "weft preflight: "), ": ").substr(0, 200);
        break;
    case EventKind::Timeout: event.isUnderWay = numberAfter(message, "SeqNum=") > 1; break;
    case EventKind::DeviceClosed: event.device = wordAfter(message, "open device "); break;
    case EventKind::NetworkMissing: {
        const auto name = after(message, "Error: network ");
        event.detail = name.substr(0, name.find(" not found"));
        break;
    }
    case EventKind::Cuda:
    case EventKind::Exception:
    case EventKind::HostAdvice:
    case EventKind::BadValue:
    case EventKind::Warning: event.detail = withoutNumbers(message); break;
    default: break;
    }
    readUcxFields(event, message);
}

} // namespace weft::logs
