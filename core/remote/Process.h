#pragma once

#include "base/Text.h"
#include "remote/Descriptor.h"
#include "remote/Exchange.h"

#include <memory>

namespace weft::remote {

// A child in a session of its own, so that it has no terminal and can be ended with all that it started.
class Child {
public:
    struct Streams {
        int input;
        int output;
        int errors;
    };

    // `environment` holds NAME=VALUE settings to add to ours.
    static Result<std::unique_ptr<Child>> start(const Names& command, Streams streams, const Names& environment = {});
    explicit Child(int id) : m_id(id) {}
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    // Asks first, so that srun gives its allocation back.
    ~Child();

    bool hasEnded();
    // Not set when a signal ended it.
    std::optional<int> status() const { return m_status; }

private:
    int m_id;
    bool m_ended = false;
    std::optional<int> m_status;
};

// A descriptor to watch beside a command's streams.
class SideChannel {
public:
    virtual ~SideChannel() = default;
    virtual int descriptor() const = 0;
    // Returns why the command must be ended, if it must.
    virtual std::optional<std::string> onReadable() = 0;
    virtual void onOutput() = 0;
};

// A child whose three streams are ours.
class Process {
public:
    static Result<Process> start(const Names& command, const Names& environment = {});

    // Returns at its exit, the end mark or the deadline. In the last two cases it runs until this is destroyed.
    Outcome exchange(const Request& request, Deadline& deadline, SideChannel* side = nullptr);
    const Descriptor& errors() const { return m_errors; }

private:
    void feed(std::string_view& input, bool keepOpen);

    std::unique_ptr<Child> m_child; // ended after its streams are closed
    Descriptor m_input;
    Descriptor m_output;
    Descriptor m_errors;
};

Outcome runProcess(const Names& command, const Request& request, Deadline& deadline);
bool isInstalled(std::string_view program);

// Calls `work` with each number below `count`, from at most `fanout` threads.
void forEachInParallel(std::size_t count, int fanout, const std::function<void(std::size_t)>& work);

} // namespace weft::remote
