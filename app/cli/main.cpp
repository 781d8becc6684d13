#include "base/Text.h"
#include "catalog/Families.h"
#include "cli/Command.h"
#include "cli/LabGate.h"
#include "cli/Usage.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <sstream>

namespace weft::cli {
namespace {

// Newer CLI11 refuses "=" in an argument's name, so it is given a stand-in, which is taken out of what it prints.
std::string forParser(std::string_view name) { return replaceAll(name, "=", "_EQUALS_"); }
std::string fromParser(std::string_view text) { return replaceAll(text, "_EQUALS_", "="); }

class ParserOptions final : public Options {
public:
    explicit ParserOptions(CLI::App* command) : m_command(command) {}

    void flag(const char* names, bool& target, const char* help) override {
        m_last = m_command->add_flag(names, target, help);
    }
    void value(const char* names, const char* placeholder, std::string& target, const char* help) override {
        m_last = m_command->add_option(names, target, help)->type_name(placeholder);
    }
    void number(const char* names, const char* placeholder, std::optional<long long>& target,
                const char* help) override {
        const auto store = [&target, names](const std::string& text) {
            target = parseNumber<long long>(text);
            if (!target)
                throw CLI::ValidationError(names, fmt::format("{} is not a whole number", quote(text)));
        };
        m_last = m_command->add_option_function<std::string>(names, store, help)->type_name(placeholder);
    }
    void repeated(const char* names, const char* placeholder, std::vector<std::string>& target,
                  const char* help) override {
        m_last = m_command->add_option(names, target, help)->type_name(placeholder)->allow_extra_args(false);
    }
    void argument(const char* name, std::string& target, const char* help) override {
        m_last = m_command->add_option(forParser(name), target, help)->type_name("");
    }
    void arguments(const char* name, std::vector<std::string>& target, const char* help) override {
        m_last = m_command->add_option(forParser(name), target, help)->type_name("");
    }
    void trailing(std::vector<std::string>& target) override {
        m_trailing = &target;
        m_command->footer("What follows -- is the command that the job runs.");
    }
    void required() override { m_last->required(); }

    CLI::App* command() const { return m_command; }
    std::vector<std::string>* trailingTarget() const { return m_trailing; }

private:
    CLI::App* m_command;
    CLI::Option* m_last = nullptr;
    std::vector<std::string>* m_trailing = nullptr;
};

Exit complain(const std::string& text) {
    Names lines;
    for (const std::string_view line : splitLines(text))
        lines.push_back(printable(line));
    fmt::print(stderr, "weft: {}\n", join(lines, "\n"));
    return Exit::BadInput;
}

enum class Depth { Parse, Run };

Exit dispatch(Names words, Depth depth) {
    CLI::App app("Weft predicts what NCCL will choose on your nodes, and writes jobs that run on RDMA.", "weft");
    app.set_version_flag("--version", "weft " WEFT_VERSION);
    app.require_subcommand(0, 1);
    app.footer(
        "CLUSTER is a snapshot file, @NAME for a saved cluster, or demo:NAME. To start: weft show demo:dgx-roce");

    const auto commands = allCommands();
    std::vector<ParserOptions> options;
    for (const auto& command : commands) {
        command->declare(options.emplace_back(app.add_subcommand(command->name(), command->summary())));
        const auto dashes = std::ranges::find(words, "--");
        if (auto* trailing = options.back().trailingTarget();
            trailing && dashes != words.end() && words.front() == command->name()) {
            trailing->assign(dashes + 1, words.end());
            words.erase(dashes, words.end());
        }
    }

    const Names given = words;
    try {
        std::ranges::reverse(words); // the parser takes them from the back
        app.parse(words);
    } catch (const CLI::Success& helpOrVersion) {
        std::ostringstream text;
        app.exit(helpOrVersion, text);
        fmt::print("{}", fromParser(text.str()));
        return Exit::Ok;
    } catch (const CLI::ParseError& error) {
        const auto chosen = app.get_subcommands();
        if (const auto unused = app.remaining(); chosen.empty() && !unused.empty() && !unused.front().starts_with('-'))
            return complain(fmt::format("there is no command {}\nSee `weft --help`.", quote(unused.front())));
        return complain(fmt::format("{}\nSee `weft {}--help`.", fromParser(error.what()),
                                    chosen.empty() ? "" : chosen.front()->get_name() + " "));
    }

    for (std::size_t i = 0; i < commands.size(); ++i) {
        if (!options[i].command()->parsed())
            continue;
        if (depth == Depth::Parse)
            return Exit::Ok;
        const auto status =
            passLabGate(*commands[i], given).and_then(loadSiteFamilies).and_then([&] { return commands[i]->run(); });
        if (!status)
            return complain(status.error().text());
        if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
            return complain("cannot write to standard output");
        return *status;
    }
    fmt::print(stderr, "{}", app.help());
    return Exit::BadInput;
}

// Three first words serve tools, not people, and so --help leaves them out.
Exit start(const Names& words) {
    const std::string first = words.empty() ? "" : words.front();
    const Names rest(words.begin() + (words.empty() ? 0 : 1), words.end());
    if (first == "--complete" || first == "--roff") {
        fmt::print("{}", first == "--roff" ? commandsAsRoff() : completions(rest));
        return Exit::Ok;
    }
    return first == "--parse-only" ? dispatch(rest, Depth::Parse) : dispatch(words, Depth::Run);
}

} // namespace
} // namespace weft::cli

int main(int argc, char** argv) {
    try {
        return static_cast<int>(weft::cli::start({argv + 1, argv + argc}));
    } catch (const std::exception& error) {
        return static_cast<int>(weft::cli::complain(error.what()));
    }
}
