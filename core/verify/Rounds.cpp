#include "verify/Rounds.h"

#include "base/Embedded.h"
#include "base/Shell.h"
#include "base/Write.h"
#include "remote/Process.h"

#include <fmt/format.h>

#include <filesystem>
#include <future>

namespace weft::verify {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// A script may travel as one argument, and Linux takes none above 128 KiB.
constexpr std::size_t mostCodeInBatch = 48'000;
constexpr std::size_t mostOutputOfCommand = 256 * mebibyte;
constexpr auto graceForServers = 3s;
constexpr Seconds timeToAnswer = 40s;
// The first step in a container may have to fetch its image.
constexpr Seconds timeToLookInContainer = 15min;

// Sorts the labelled lines of a script's nodes back to their commands.
class Listener {
public:
    Listener(const TestedNodes& tested, const std::vector<Command*>& commands)
        : m_tested(tested), m_commands(commands) {
        for (const Command* command : commands)
            if (command->kind != Command::Kind::Server)
                m_awaited.insert(tested.members[command->member].name);
    }

    void take(std::string_view line) {
        const std::size_t mark = line.find("@v ");
        if (mark == std::string_view::npos)
            return;
        line.remove_prefix(mark + 3);
        const std::string node(takeWord(line));
        const auto number = parseNumber<std::size_t>(takeWord(line));
        const std::scoped_lock lock(m_lock);
        if (!number)
            takeNews(node, trim(line));
        else if (*number < m_commands.size() && m_tested.members[m_commands[*number]->member].name == node)
            takeOutput(*m_commands[*number], line);
    }

    bool isOnlyWaitingForServers() {
        const std::scoped_lock lock(m_lock);
        return m_awaited.empty() && Clock::now() - m_lastEnd > graceForServers;
    }

    void finish(Executor::Causes causes) {
        for (Command* command : m_commands) {
            const std::string& node = m_tested.members[command->member].name;
            command->nodeBegan = m_begun.contains(node);
            if (!command->status)
                command->whyNotRun = m_lacks.contains(node) ? m_lacks[node] : causes[command->member];
        }
    }

private:
    static std::string_view takeWord(std::string_view& line) {
        const std::string_view word = line.substr(0, line.find(' '));
        line.remove_prefix(std::min(word.size() + 1, line.size()));
        return word;
    }

    void takeNews(const std::string& node, std::string_view news) {
        if (news == "begin")
            m_begun.insert(node);
        else if (news.starts_with("lacks "))
            m_lacks[node] = quote(news.substr(6)) + " is not installed";
        else if (m_awaited.erase(node) > 0)
            m_lastEnd = Clock::now();
    }

    static void takeOutput(Command& command, std::string_view text) {
        if (text.starts_with("@status "))
            command.status = parseNumber(trim(text.substr(8)));
        else if (command.output.size() < mostOutputOfCommand)
            command.output.append(text).push_back('\n');
    }

    const TestedNodes& m_tested;
    const std::vector<Command*>& m_commands;
    std::mutex m_lock;
    std::set<std::string> m_awaited;
    std::set<std::string> m_begun;
    std::map<std::string, std::string> m_lacks;
    Clock::time_point m_lastEnd = Clock::now();
};

std::string testsFunction(const TestedNodes& tested, const std::vector<Command*>& commands) {
    std::map<std::size_t, std::array<std::string, 2>> byMember; // those in the background start first
    for (std::size_t number = 0; number < commands.size(); ++number) {
        const Command& command = *commands[number];
        const bool waits = command.kind == Command::Kind::InTurn;
        std::string& code = byMember[command.member][waits ? 1 : 0];
        if (!command.code.empty())
            code += fmt::format("check {} {}{}\n", number, command.code, waits ? "" : " &");
    }
    std::string text = "tests() {\ncase $WEFT_NODE in\n";
    for (const auto& [member, code] : byMember)
        text += fmt::format("'{}')\n{}{};;\n", tested.members[member].name, code[0], code[1]);
    return text + "esac\n}\n";
}

std::string outputWithHeading(const TestedNodes& tested, const Command& command) {
    return fmt::format("=== {}: {}\n{}=== {}\n", tested.members[command.member].name, command.title, command.output,
                       command.status ? fmt::format("exit status {}", *command.status) : command.whyNotRun);
}

} // namespace

std::string Rounds::searchPathCode() const {
    return launch::benchmarkPathCode(m_conditions.testsFolder) +
           "\nulimit -l unlimited 2>/dev/null || ulimit -S -l \"$(ulimit -H -l)\" 2>/dev/null\n";
}

std::string Rounds::settingsCode(bool inContainer) const {
    return (inContainer ? "" : m_tested.modulesCode()) + m_tested.settingsText() + searchPathCode();
}

std::map<std::size_t, std::string> Rounds::look(const Members& members) {
    std::map<std::size_t, std::string> silent;
    if (!m_executor.traits().isLive)
        return silent;
    Names programs{pingProgram, perftestProgram, ucxProgram, mpiProgram};
    programs.insert(programs.end(), std::begin(collectivePrograms), std::end(collectivePrograms));
    const std::string code =
        "settled 30 sh -c " + shellWord(R"(for one; do command -v "$one"; done; true)") + " sh " + shellWords(programs);
    for (std::size_t place = 0; place < (m_executor.traits().hasContainer ? 2U : 1U); ++place) {
        std::vector<Group> groups;
        for (const std::size_t member : members)
            if (!silent.contains(member))
                groups.push_back({{.member = member, .code = code, .title = "the programs that are installed"}});
        runGroups("programs", place == 1, groups, place == 1 ? timeToLookInContainer : timeToAnswer);
        for (const Group& group : groups) {
            const Command& command = group.front();
            if (command.status != 0)
                silent[command.member] =
                    (place == 1 ? "in the container: " : "") +
                    (command.status ? "the plan's settings failed: " + printable(trim(command.output).substr(0, 200))
                                    : command.whyNotRun);
            for (const std::string_view path : splitLines(command.output))
                m_programs[place][std::string(baseName(path))].insert(command.member);
        }
    }
    return silent;
}

std::map<std::size_t, std::string> Rounds::callRoll(const Members& members) {
    const Executor::Traits traits = m_executor.traits();
    std::vector<Group> groups;
    for (const std::size_t member : traits.isLive ? members : Members())
        groups.push_back({{.member = member, .code = "true"}});
    runGroups("roll-call", false, groups, timeToAnswer);
    std::erase_if(groups, [](const Group& group) { return group.front().nodeBegan; });
    // A scheduler ends a whole step for one dead node, so each that was silent gets a step of its own.
    if (traits.smallestLaunch == 1)
        remote::forEachInParallel(groups.size(), traits.launchesAtOnce, [&](std::size_t i) {
            Command& call = groups[i].front();
            const remote::Outcome outcome =
                m_executor.launch({"roll-call", {call.member}, "true", timeToAnswer}, m_stop);
            call.nodeBegan = outcome.succeeded();
        });
    std::map<std::size_t, std::string> silent;
    for (const Group& group : groups)
        if (!group.front().nodeBegan && !m_stop.stop_requested())
            silent[group.front().member] = group.front().whyNotRun;
    return silent;
}

// What has the job's libraries runs where the job does. The rest stays on the host, unless only the image has it.
bool Rounds::runsInContainer(const std::string& program) const {
    if (!m_executor.traits().hasContainer)
        return false;
    return (program != pingProgram && program != perftestProgram) || !m_programs[0].contains(program);
}

HasProgram Rounds::finder() const {
    return [this](std::size_t member, const std::string& program) {
        const auto& programs = m_programs[runsInContainer(program) ? 1 : 0];
        const auto found = programs.find(program);
        return !m_executor.traits().isLive || (found != programs.end() && found->second.contains(member));
    };
}

void Rounds::run(const std::string& name, const std::string& program, std::vector<Group>& groups, Seconds limit) {
    runGroups(name, runsInContainer(program), groups, limit);
}

void Rounds::runGroups(const std::string& name, bool inContainer, std::vector<Group>& groups, Seconds limit) {
    std::vector<Command*> batch;
    std::set<std::size_t> members;
    std::size_t bytes = 0;
    const auto flush = [&] {
        if (!batch.empty())
            runBatch({name, {}, Members(members.begin(), members.end()), limit, inContainer}, batch);
        batch.clear();
        members.clear();
        bytes = 0;
    };
    for (Group& group : groups) {
        std::set<std::size_t> joined = members;
        for (const Command& command : group)
            joined.insert(command.member);
        if (joined.size() > m_executor.traits().nodesAtOnce || bytes > mostCodeInBatch)
            flush();
        for (Command& command : group) {
            batch.push_back(&command);
            members.insert(command.member);
            bytes += command.code.size() + 16;
        }
    }
    flush();
}

void Rounds::runBatch(Script script, const std::vector<Command*>& commands) {
    script.text = fmt::format("{}\nsettings={}\n{}main {} </dev/null\n", *embedded("resources/verify.sh"),
                              shellWord(settingsCode(script.inContainer)), testsFunction(m_tested, commands),
                              script.limit.count());
    Listener listener(m_tested, commands);
    std::stop_source hangUp;
    const std::stop_callback onCancel(m_stop, [&hangUp] { hangUp.request_stop(); });
    auto running = std::async(std::launch::async, [&] {
        return m_executor.run(script, hangUp.get_token(), [&listener](std::string_view line) { listener.take(line); });
    });
    while (running.wait_for(std::chrono::milliseconds(remote::waitSliceMs)) != std::future_status::ready)
        if (listener.isOnlyWaitingForServers())
            hangUp.request_stop();
    listener.finish(running.get());

    std::string text;
    for (const Command* command : commands)
        if (command->nodeBegan && !command->code.empty() && !command->title.empty())
            text += outputWithHeading(m_tested, *command);
    const std::string log = text.empty() ? "" : keep(script.name + ".txt", text);
    for (Command* command : commands)
        command->log = log;
}

std::string Rounds::keep(const std::string& name, std::string_view text) {
    const std::scoped_lock lock(m_lock);
    ++m_kept;
    const std::string relative = fmt::format("{}/{:04}-{}", name.ends_with(".log") ? "nccl" : "fabric", m_kept, name);
    const auto path = std::filesystem::path(m_conditions.folder) / relative;
    std::error_code ignored; // the write says what is wrong
    std::filesystem::create_directories(path.parent_path(), ignored);
    const auto written = writeRecord(path.string(), text);
    if (!written && !m_trouble)
        m_trouble = written.error();
    return written ? relative : "";
}

} // namespace weft::verify
