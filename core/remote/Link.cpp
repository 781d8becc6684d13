#include "remote/Link.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <future>
#include <thread>

namespace weft::remote {
namespace {

using AddressList = std::shared_ptr<addrinfo>;

AddressList lookUpNow(const std::string& host, const std::string& port, int family, int flags) {
    addrinfo hints{};
    hints.ai_flags = flags;
    hints.ai_family = family;
    hints.ai_socktype = SOCK_STREAM;
    addrinfo* found = nullptr;
    return getaddrinfo(host.c_str(), port.c_str(), &hints, &found) == 0 ? AddressList(found, freeaddrinfo) : nullptr;
}

// A look-up cannot be interrupted, so a late one is left to finish on its own thread.
Result<AddressList> lookUp(const SshConfig& config, const Deadline& deadline) {
    const std::string host = config.value("hostname");
    const std::string only = config.value("addressfamily");
    const int family = only == "inet" ? AF_INET : only == "inet6" ? AF_INET6 : AF_UNSPEC;
    if (auto numeric = lookUpNow(host, config.value("port"), family, AI_NUMERICHOST))
        return numeric;
    std::packaged_task task([host, family, port = config.value("port")] { return lookUpNow(host, port, family, 0); });
    auto answer = task.get_future();
    std::thread(std::move(task)).detach();
    while (answer.wait_for(std::chrono::milliseconds(waitSliceMs)) != std::future_status::ready)
        if (deadline.isOver())
            return fail(deadline.reason("timed out: its name was not resolved"));
    if (auto addresses = answer.get())
        return addresses;
    return fail(fmt::format("the name {} cannot be resolved", quote(host)));
}

Result<Descriptor> connectTo(const addrinfo& address, const Deadline& own, const Deadline& overall) {
    auto socket = openSocket(address.ai_family);
    if (!socket)
        return socket;
    socket->makeNonBlocking();
    if (connect(socket->get(), address.ai_addr, address.ai_addrlen) != 0 && errno != EINPROGRESS)
        return fail(systemCause(errno));
    for (pollfd polled{socket->get(), POLLOUT, 0}; poll(&polled, 1, waitSliceMs) <= 0;)
        for (const Deadline* deadline : {&overall, &own})
            if (deadline->isOver())
                return fail(deadline->reason("timed out: no connection"));
    int code = 0;
    socklen_t size = sizeof code;
    getsockopt(socket->get(), SOL_SOCKET, SO_ERROR, &code, &size);
    if (code != 0)
        return fail(systemCause(code));
    const int on = 1;
    setsockopt(socket->get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return socket;
}

} // namespace

Result<Link> connectDirectly(const SshConfig& config, Deadline& deadline) {
    const auto addresses = lookUp(config, deadline);
    if (!addresses)
        return fail(addresses.error());
    const auto seconds = parseNumber(config.value("connecttimeout"));
    Result<Descriptor> socket;
    for (const addrinfo* address = addresses->get(); address; address = address->ai_next) {
        const Deadline configured(std::chrono::seconds(seconds.value_or(0)), {});
        socket = connectTo(*address, seconds > 0 ? configured : deadline, deadline);
        if (socket)
            return Link{.socket = std::move(*socket)};
    }
    return fail(socket.error());
}

Result<Link> connectThrough(const Names& command) {
    auto ends = openSocketPair();
    if (!ends)
        return fail(ends.error());
    const Descriptor discard(open("/dev/null", O_WRONLY | O_CLOEXEC));
    auto child = Child::start(command, {ends->theirs.get(), ends->theirs.get(), discard.get()});
    if (!child)
        return fail(child.error());
    return Link{std::move(*child), std::move(ends->ours)};
}

Descriptor connectToAgent(const SshConfig& config) {
    std::string path = config.has("identityagent") ? config.value("identityagent") : "SSH_AUTH_SOCK";
    if (path == "SSH_AUTH_SOCK" || (path.starts_with('$') && !path.starts_with("${")))
        path = "${" + path.substr(path.starts_with('$') ? 1 : 0) + "}";
    path = config.expand(path);
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    if (path.empty() || path.copy(address.sun_path, sizeof address.sun_path - 1) < path.size())
        return {};
    auto socket = openSocket(AF_UNIX);
    if (!socket || connect(socket->get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
        return {};
    return std::move(*socket);
}

} // namespace weft::remote
