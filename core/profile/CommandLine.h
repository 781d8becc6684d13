#pragma once

#include "catalog/Programs.h"

namespace weft {

// A plan's command, read as a job's file would be. Where it ends in a server's arguments, options can be added.
class CommandLine {
public:
    // `assignments` are the NAME=VALUE that it runs with.
    CommandLine(Names words, Names assignments);

    const Names& words() const { return m_words; }
    const std::vector<Invocation>& invocations() const { return m_job.invocations; }
    Traffic traffic() const;
    // The server or cluster that it starts, behind any wrapper; null if Weft knows none.
    const Program* program() const { return m_program; }
    // Whether the name of that program fits one of these.
    bool isStartedAs(const Names& patterns) const;
    // What starts its ranks, if it brings that itself; and its program, if that needs MPI. Either may be null.
    const Invocation* launcher() const;
    const Invocation* mpiProgram() const;
    // Not where the program stands inside a script, as after `bash -c`.
    bool takesOptions() const { return m_firstArgument > 0; }

    // `names` are blank-separated, and have no dashes in front.
    std::optional<std::string> option(std::string_view names) const;
    // Whether it has one of these `--name VALUE`.
    bool hasAny(const Names& options) const;
    bool namesSize() const;
    // How many the program takes in all, if its options tell.
    std::optional<std::int64_t> gpus() const;
    // The fewest from `least` on among which the program can share those. It needs program().
    std::int64_t nodesFrom(std::int64_t least) const;
    // A benchmark between two ranks.
    bool needsPair() const;

    // The rest need takesOptions(). Where an option's value is a JSON object, they work on its members.
    void addMissing(const Names& options);
    void impose(const Names& options);
    // As addMissing(), but in each object, however deep, that has the same first member.
    void refine(const Names& options);
    // Returns those that it had.
    Names remove(std::string_view names);
    void setVariable(const std::string& name, const std::string& value);
    // Why one of them could not be done, or nothing.
    const std::string& problem() const { return m_problem; }

private:
    enum class Merge : std::uint8_t { Missing, Impose, Refine };
    void merge(const Names& options, Merge how);
    std::string takeObject(const std::string& name);
    void read();

    Names m_words;
    Names m_assignments;
    std::string m_problem;
    Job m_job;
    const Program* m_program = nullptr;
    Invocation m_invocation; // of `m_program`
    std::size_t m_firstArgument = 0;
};

// The names in `--name VALUE --flag`, as option() takes them.
std::string optionNamesIn(const Names& options);

} // namespace weft
