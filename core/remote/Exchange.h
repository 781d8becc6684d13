#pragma once

#include "base/Files.h"

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>

// One command: what it is given, how long it may take, and what came of it.
namespace weft::remote {

constexpr std::string_view cancelledReason = "cancelled";
// How long any wait lasts before it looks at its deadline again.
constexpr int waitSliceMs = 100;

// The time that one host may take. Any thread may use it.
class Deadline {
public:
    Deadline(std::chrono::seconds limit, std::stop_token stop) : m_limit(limit), m_stop(std::move(stop)) {}

    bool isOver() const;
    void restart();
    // "cancelled", or `lack` with " within 60 s".
    std::string reason(std::string_view lack) const;
    // The same, for a command that was running.
    std::string lateReason(bool hasOutput) const {
        return reason(hasOutput ? "timed out: no end to its output" : "timed out: no answer");
    }
    const std::stop_token& stopToken() const { return m_stop; }

    // Stops the clock while it lives: the user or a queue is being waited for.
    class Pause {
    public:
        explicit Pause(Deadline& deadline);
        Pause(const Pause&) = delete;
        Pause& operator=(const Pause&) = delete;
        ~Pause();

    private:
        Deadline& m_deadline;
    };

private:
    using Clock = std::chrono::steady_clock;

    std::chrono::seconds m_limit;
    std::stop_token m_stop;
    mutable std::mutex m_lock;
    Clock::time_point m_end = Clock::now() + m_limit;
    Clock::time_point m_pausedAt;
    int m_pauses = 0;
};

struct Request {
    std::string input;
    std::string_view endMark; // output after which there is no need to wait
    std::size_t mostOutput = 16 * mebibyte;
    bool keepInputOpen = false;
    std::function<void(std::string_view)> onOutputLine; // takes the output, which is then not kept
    std::function<void(std::string_view)> onErrorLine;
};

struct Outcome {
    std::string output;
    std::string errors;        // only their end, when there are many
    std::optional<int> status; // when it exited by itself
    std::string failure;       // why it was never started, or was ended

    static Outcome failed(std::string why) { return {.failure = std::move(why)}; }
    bool succeeded() const { return failure.empty() && status == 0; }
    // One printable line: the failure, or what the command or ssh complained of.
    std::string cause() const;
};

// Gathers a command's two streams, for any transport.
class Collector {
public:
    explicit Collector(const Request& request) : m_request(request) {}

    void takeOutput(std::string_view chunk);
    void takeErrors(std::string_view chunk);
    bool hasOutput() const { return m_hasOutput; }
    // The end mark has come, or too much has.
    bool isDone() const { return m_marked || !m_outcome.failure.empty(); }
    Outcome& outcome() { return m_outcome; }

private:
    const Request& m_request;
    Outcome m_outcome;
    std::string m_errorLine;
    std::size_t m_errorBytes = 0;
    bool m_hasOutput = false;
    bool m_marked = false;
};

// What every transport says of the same fault.
constexpr std::string_view endlessOutputReason = "endless output: look at its login scripts";
constexpr std::string_view changedKeyReason =
    "its host key has changed: if that is expected, remove the old one with `ssh-keygen -R`";
constexpr std::string_view revokedKeyReason = "its host key is revoked";
constexpr std::string_view unknownKeyReason = "its host key is unknown, and was not accepted";
constexpr std::string_view closedEarlyReason = "the connection was closed before logging in";
constexpr std::string_view cutReason = "the connection was cut before the output ended";

} // namespace weft::remote
