#include "cli/Terminal.h"

#include "base/HostRange.h"
#include "remote/Process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/select.h>
#include <termios.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <map>

namespace weft::cli {
namespace {

std::atomic<int> latestStopSignal = 0;

sigset_t stopSignals() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int number : {SIGINT, SIGTERM, SIGHUP})
        sigaddset(&signals, number);
    return signals;
}

// macOS cannot poll a terminal, hence select.
std::optional<std::string> readTypedLine(const remote::Descriptor& terminal, const std::stop_token& stop) {
    std::string line;
    while (!line.ends_with('\n')) {
        fd_set readable;
        FD_ZERO(&readable);
        FD_SET(terminal.get(), &readable);
        timeval slice{0, remote::waitSliceMs * 1000L};
        const bool isReady = select(terminal.get() + 1, &readable, nullptr, nullptr, &slice) > 0;
        const auto typed = isReady ? remote::readAvailable(terminal) : "";
        if (!typed || stop.stop_requested())
            return std::nullopt;
        line += *typed;
    }
    line.pop_back();
    return line;
}

// Opened before a run fills the low descriptors, which are all that select can watch.
const remote::Descriptor& userTerminal() {
    static const remote::Descriptor terminal(open("/dev/tty", O_RDWR | O_CLOEXEC));
    return terminal;
}

std::optional<std::string> askOnTerminal(const std::string& prompt, bool echo, const std::stop_token& stop) {
    const int terminal = userTerminal().get();
    termios usual{};
    tcgetattr(terminal, &usual);
    termios quiet = usual;
    if (!echo)
        quiet.c_lflag = (quiet.c_lflag & ~tcflag_t{ECHO}) | tcflag_t{ECHONL};
    tcsetattr(terminal, TCSANOW, &quiet);
    const std::string shown = prompt + " ";
    auto line = write(terminal, shown.data(), shown.size()) < 0 ? std::nullopt : readTypedLine(userTerminal(), stop);
    tcsetattr(terminal, line ? TCSANOW : TCSAFLUSH, &usual);
    return line;
}

std::string_view setting(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

} // namespace

Interrupts::Interrupts() {
    userTerminal();
    const sigset_t signals = stopSignals();
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    m_listener = std::jthread([this, signals](const std::stop_token& done) {
        for (int number = 0; sigwait(&signals, &number) == 0 && !done.stop_requested();) {
            latestStopSignal = number;
            m_source.request_stop();
        }
    });
}

bool Interrupts::cameFromKeyboard() { return latestStopSignal == SIGINT; }

Interrupts::~Interrupts() {
    m_listener.request_stop();
    pthread_kill(m_listener.native_handle(), SIGHUP);
    m_listener.join();
    const sigset_t signals = stopSignals();
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

std::optional<std::string> askUser(const std::string& prompt, bool echo, const std::stop_token& stop) {
    const std::string program(setting("SSH_ASKPASS"));
    const std::string_view when = setting("SSH_ASKPASS_REQUIRE");
    const bool hasDisplay = !setting("DISPLAY").empty() || !setting("WAYLAND_DISPLAY").empty();
    const bool usesProgram = !program.empty() && when != "never" &&
                             (when == "force" || (hasDisplay && (when == "prefer" || !userTerminal())));
    if (!usesProgram)
        return userTerminal() ? askOnTerminal(prompt, echo, stop) : std::nullopt;
    remote::Deadline deadline(std::chrono::hours(1), stop);
    const remote::Outcome outcome = remote::runProcess({program, prompt}, {}, deadline);
    if (!outcome.succeeded())
        return std::nullopt;
    return outcome.output.substr(0, outcome.output.find_first_of("\r\n"));
}

Trust askAboutHostKeys(const std::vector<UnknownHostKey>& keys, const std::stop_token& stop) {
    std::map<std::string, Names> hostsByKey;
    for (const UnknownHostKey& key : keys)
        hostsByKey[key.type + " " + key.fingerprint].push_back(key.host);
    Names lines;
    for (const auto& [key, hosts] : hostsByKey)
        lines.push_back(fmt::format("  {}  {}", foldHosts(hosts), key));
    sortUnique(lines);
    const std::string prompt =
        fmt::format("No host key is known for {}. The fingerprints are:\n{}\nTrust and record them (yes/once/no)?",
                    counted(keys.size(), "host"), join(lines, "\n"));
    const std::string answer = lower(trim(askUser(prompt, true, stop).value_or("")));
    if (answer == "yes" || answer == "y")
        return Trust::Remember;
    return answer == "once" ? Trust::ThisTime : Trust::Refuse;
}

} // namespace weft::cli
