#include "remote/Process.h"

#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <future>
#include <thread>

extern char** environ; // NOLINT(readability-redundant-declaration): macOS declares it nowhere

namespace weft::remote {
namespace {

std::vector<char*> pointersTo(const Names& words) {
    std::vector<char*> pointers;
    for (const std::string& word : words)
        pointers.push_back(const_cast<char*>(word.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

Names environmentWith(const Names& added) {
    Names settings = added;
    for (char** entry = environ; *entry; ++entry) {
        const std::string_view ours = *entry;
        const auto replaces = [&](const std::string& other) {
            return other.starts_with(ours.substr(0, ours.find('=') + 1));
        };
        if (std::ranges::none_of(added, replaces))
            settings.emplace_back(ours);
    }
    return settings;
}

int spawn(pid_t& id, const Names& command, Child::Streams streams, const Names& environment) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, streams.input, 0);
    posix_spawn_file_actions_adddup2(&actions, streams.output, 1);
    posix_spawn_file_actions_adddup2(&actions, streams.errors, 2);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);

    const std::scoped_lock lock(inheritanceLock());
    const int code = posix_spawnp(&id, command.front().c_str(), &actions, &attributes, pointersTo(command).data(),
                                  pointersTo(environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

// Whether there was anything to read.
template <class Take> bool drain(const pollfd& polled, Descriptor& stream, Take take) {
    if (polled.revents == 0)
        return false;
    if (const auto chunk = readAvailable(stream))
        take(*chunk);
    else
        stream.close();
    return true;
}

} // namespace

Result<std::unique_ptr<Child>> Child::start(const Names& command, Streams streams, const Names& environment) {
    pid_t id = 0;
    const int code = spawn(id, command, streams, environmentWith(environment));
    if (code == ENOENT)
        return fail(fmt::format("{} is not installed, or not on the PATH", quote(command.front())));
    if (code != 0)
        return fail(fmt::format("cannot run {}: {}", quote(command.front()), systemCause(code)));
    return std::make_unique<Child>(id);
}

Child::~Child() {
    using namespace std::chrono_literals;
    if (hasEnded())
        return;
    kill(-m_id, SIGTERM);
    for (auto wait = 1ms; wait < 2s && !hasEnded(); wait *= 2)
        std::this_thread::sleep_for(wait);
    if (!m_ended) {
        kill(-m_id, SIGKILL);
        waitpid(m_id, nullptr, 0);
    }
}

bool Child::hasEnded() {
    int raw = 0;
    const pid_t found = m_ended ? 0 : waitpid(m_id, &raw, WNOHANG);
    m_ended = m_ended || found != 0;
    if (found > 0 && WIFEXITED(raw))
        m_status = WEXITSTATUS(raw);
    return m_ended;
}

Result<Process> Process::start(const Names& command, const Names& environment) {
    auto input = openSocketPair(); // unlike a pipe, it can be written without risking SIGPIPE
    auto output = openPipe();
    auto errors = openPipe();
    for (const auto* pair : {&input, &output, &errors})
        if (!*pair)
            return fail(pair->error());
    auto child = Child::start(command, {input->theirs.get(), output->theirs.get(), errors->theirs.get()}, environment);
    if (!child)
        return fail(child.error());
    Process process;
    process.m_child = std::move(*child);
    process.m_input = std::move(input->ours);
    process.m_output = std::move(output->ours);
    process.m_errors = std::move(errors->ours);
    process.m_input.makeNonBlocking();
    return process;
}

void Process::feed(std::string_view& input, bool keepOpen) {
    if (!input.empty()) {
        const auto sent = send(m_input.get(), input.data(), input.size(), MSG_NOSIGNAL);
        if (sent >= 0)
            input.remove_prefix(static_cast<std::size_t>(sent));
        else if (errno != EAGAIN && errno != EINTR)
            input = {};
    }
    if (input.empty() && !keepOpen)
        m_input.close();
}

Outcome Process::exchange(const Request& request, Deadline& deadline, SideChannel* side) {
    Collector collector(request);
    Outcome& outcome = collector.outcome();
    std::string_view input = request.input;
    while (!collector.isDone()) {
        if (deadline.isOver()) {
            outcome.failure = deadline.lateReason(collector.hasOutput());
            break;
        }
        feed(input, request.keepInputOpen);
        // What it started may hold its streams open, so its exit and then silence also make an end.
        const bool hadEnded = m_child->hasEnded();
        pollfd polled[] = {{m_output.get(), POLLIN, 0},
                           {m_errors.get(), POLLIN, 0},
                           {side ? side->descriptor() : -1, POLLIN, 0},
                           {input.empty() ? -1 : m_input.get(), POLLOUT, 0}};
        poll(polled, std::size(polled), hadEnded ? 0 : m_output ? waitSliceMs : 1);
        const bool gotOutput = drain(polled[0], m_output, [&](std::string_view chunk) {
            if (side)
                side->onOutput();
            collector.takeOutput(chunk);
        });
        const bool gotErrors = drain(polled[1], m_errors, [&](std::string_view chunk) { collector.takeErrors(chunk); });
        if (side && polled[2].revents != 0)
            outcome.failure = side->onReadable().value_or(outcome.failure);
        if (hadEnded && !gotOutput && !gotErrors)
            break;
    }
    outcome.status = m_child->status();
    return std::move(outcome);
}

Outcome runProcess(const Names& command, const Request& request, Deadline& deadline) {
    if (deadline.isOver())
        return Outcome::failed(deadline.lateReason(false));
    auto process = Process::start(command);
    return process ? process->exchange(request, deadline) : Outcome::failed(process.error().message);
}

bool isInstalled(std::string_view program) {
    const char* path = std::getenv("PATH");
    return std::ranges::any_of(split(path ? path : "/usr/bin:/bin", ':'), [&](std::string_view folder) {
        return access(fmt::format("{}/{}", folder, program).c_str(), X_OK) == 0;
    });
}

void forEachInParallel(std::size_t count, int fanout, const std::function<void(std::size_t)>& work) {
    std::atomic<std::size_t> next = 0;
    std::vector<std::future<void>> workers;
    while (workers.size() < std::min(count, static_cast<std::size_t>(fanout)))
        workers.push_back(std::async(std::launch::async, [&] {
            for (std::size_t number = next++; number < count; number = next++)
                work(number);
        }));
    for (std::future<void>& worker : workers)
        worker.get();
}

} // namespace weft::remote
