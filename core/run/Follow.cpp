#include "run/Follow.h"

#include "remote/Descriptor.h"
#include "run/LastLines.h"

#include <fcntl.h>
#include <re2/re2.h>
#include <sys/file.h>

#include <condition_variable>
#include <filesystem>
#include <fstream>

namespace weft::run {
namespace {

using namespace std::chrono_literals;
using FollowClock = std::chrono::steady_clock;

constexpr int mostFailedLooks = 4;

// Shows what is new in the files of a run.
class OutputTail {
public:
    // Of what is there already, only the end is shown.
    explicit OutputTail(const JobRun& run) {
        constexpr std::uintmax_t shownAtFirst = mebibyte / 16;
        for (const std::string& path : run.logs()) {
            std::error_code ignored;
            m_shown[path] = std::max(std::filesystem::file_size(path, ignored), shownAtFirst) - shownAtFirst;
        }
    }

    void show(const JobRun& run, const Watcher& watcher) {
        for (const Stream& stream : watcher.onOutput ? std::span(run.streams) : std::span<const Stream>()) {
            const bool isLabelled = run.scheduler == Scheduler::Kubernetes;
            const std::string label = isLabelled ? stream.origin.substr(0, stream.origin.find('/')) + ": " : "";
            for (std::string text; !(text = next(run.pathOf(stream), run.hasEnded())).empty();)
                watcher.onOutput(forDisplay(std::move(text), label));
        }
    }

private:
    static std::string forDisplay(std::string text, const std::string& label) {
        static const RE2 colour("\x1b\\[[0-9;]*[A-Za-z]", RE2::Latin1);
        RE2::GlobalReplace(&text, colour, "");
        std::string shown;
        for (const std::string_view line : splitLines(text))
            shown += printable(label + replaceAll(line.substr(line.rfind('\r') + 1), "\t", "    ")) + "\n";
        return shown;
    }

    std::string next(const std::string& path, bool isLast) {
        std::error_code error;
        const std::uintmax_t size = std::filesystem::file_size(path, error);
        std::uintmax_t& shown = m_shown[path];
        if (error || size == shown)
            return {};
        shown = size < shown ? 0 : shown;
        std::string text(static_cast<std::size_t>(std::min<std::uintmax_t>(size - shown, mebibyte)), '\0');
        std::ifstream file(path, std::ios::binary);
        file.seekg(static_cast<std::streamoff>(shown)).read(text.data(), static_cast<std::streamsize>(text.size()));
        text.resize(static_cast<std::size_t>(file.gcount()));
        if (text.size() == mebibyte ? hasText(text, "\n") : !isLast)
            text.resize(text.rfind('\n') + 1);
        shown += text.size();
        return text;
    }

    std::map<std::string, std::uintmax_t> m_shown;
};

void restFor(FollowClock::duration time, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
}

// A scheduler serves everyone, so a job that does not change is asked about less and less. A Pod's log may go soon.
FollowClock::duration pauseAfter(FollowClock::duration quiet, const JobRun& run) {
    const bool mayLoseOutput = run.scheduler == Scheduler::Kubernetes && !run.streams.empty();
    return std::clamp<FollowClock::duration>(quiet / 10, 1s, mayLoseOutput ? 5s : 30s);
}

} // namespace

Result<void> lookAt(JobRun& run, Connection& connection, LastLines* between) {
    const remote::Descriptor folder(::open(run.folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    const bool isAnothersTurn = ::flock(folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (auto kept = loadRun(run.folder)) {
        kept->access = run.access;
        run = std::move(*kept);
    }
    if (isAnothersTurn || run.hasEnded())
        return {};
    JobRun fresh = run;
    auto looked = queueOf(run.scheduler).refresh(fresh, connection, between);
    // It has not ended until its output is here.
    if (!looked && fresh.hasEnded()) {
        fresh.phase = run.phase;
        fresh.state = run.state;
    }
    const auto saved = fresh == run ? Result<void>() : saveRun(fresh);
    run = std::move(fresh);
    return looked ? saved : looked;
}

Result<void> follow(JobRun& run, Connection& connection, const std::stop_token& stop, const Watcher& watcher) {
    OutputTail tail(run);
    LastLines between;
    std::optional<std::tuple<std::string, std::string, int>> told;
    auto changedAt = FollowClock::now();
    int failures = 0;
    bool wasStuck = false;
    while (!stop.stop_requested()) {
        auto looked = lookAt(run, connection, &between);
        if (stop.stop_requested())
            break;
        if (!looked) {
            if (++failures == mostFailedLooks)
                return looked;
            if (watcher.onTrouble)
                watcher.onTrouble(looked.error().text());
            between = {};
            connection.hangUp();
            restFor(1s * (1 << (failures - 1)), stop);
            continue;
        }
        const std::tuple now(run.state, run.reason, run.restarts);
        if (const bool wasLost = std::exchange(failures, 0) > 0; std::exchange(told, now) != now || wasLost) {
            changedAt = FollowClock::now();
            if (watcher.onChange)
                watcher.onChange(run);
        }
        tail.show(run, watcher);
        if (run.hasEnded() || (std::exchange(wasStuck, run.phase == Phase::Stuck) && wasStuck))
            break;
        const auto next = FollowClock::now() + pauseAfter(FollowClock::now() - changedAt, run);
        while (FollowClock::now() < next && !stop.stop_requested()) {
            restFor(250ms, stop);
            tail.show(run, watcher);
        }
    }
    return {};
}

Result<void> cancel(JobRun& run, Connection& connection, const std::stop_token& stop) {
    // A Pod's last lines go with it.
    auto done = lookAt(run, connection).and_then([&] {
        return run.hasEnded() ? Result<void>() : queueOf(run.scheduler).cancel(run, connection);
    });
    return done.and_then([&] { return follow(run, connection, stop, {}); });
}

} // namespace weft::run
