#pragma once

#include "base/Error.h"
#include "remote/Exchange.h"
#include "remote/Options.h"
#include "remote/Prompts.h"

#include <memory>

namespace weft::run {

// Where sbatch and kubectl run: here, or on a login host, which is logged in to when it is first needed.
class Connection {
public:
    // sshd allows a connection ten sessions.
    static constexpr int mostCommandsAtOnce = 7;
    static constexpr std::size_t mostListeners = 3;

    Connection(NodeAccess access, const std::stop_token& stop, Prompts prompts);
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection();

    // From now on this stop counts.
    void heed(const std::stop_token& stop, Prompts prompts);
    // The next command logs in anew.
    void hangUp();

    // It fails when the command gave no answer of its own, whatever its status.
    Result<remote::Outcome> run(const Names& command);
    // No stop cuts it short, since it could not be known then whether it took effect.
    Result<remote::Outcome> commit(const Names& command, const std::string& input);
    // Its output. It also fails when the command does.
    Result<std::string> ask(const Names& command);
    Result<std::vector<remote::Outcome>> runAll(const std::vector<Names>& commands);
    // From any thread, once a command has run. It goes on until it ends or is stopped, and returns whether it ended
    // well.
    bool listen(const Names& command, const std::function<void(std::string_view)>& onLine,
                const std::stop_token& stop) const;

private:
    struct Line;

    Result<void> open();
    Result<remote::Outcome> exchange(const Names& command, const std::string& input, const std::stop_token& stop);

    NodeAccess m_access;
    std::stop_token m_stop;
    Prompts m_prompts;
    std::unique_ptr<Line> m_line;
};

} // namespace weft::run
