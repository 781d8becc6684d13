#pragma once

#include "jobfile/ShellState.h"
#include "jobfile/Yaml.h"

namespace weft::jobfile {

// Compose fills in ${NAME} on the host, from the project's `.env` and from the caller's environment. That one is not
// known, so a name that has neither a line in `.env` nor a default is a hole.
class ComposeValues {
public:
    // Reads the `.env` in `folder`, if there is one.
    ComposeValues(Sources& sources, const std::string& folder, Place from);

    std::optional<FileId> file() const { return m_file; }
    Traced filled(const Traced& text) const { return filled(text, m_values, 0); }
    Traced filled(Yaml scalar) const { return filled(scalar.traced()); }
    // `value` is missing for a bare name, which takes the caller's value.
    Assignment assignment(const Traced& name, const std::optional<Traced>& value, Place written) const;
    // The lines of an `env_file`.
    std::vector<Assignment> assignmentsIn(FileId file) const;

private:
    using Values = std::map<std::string, Assignment>;

    Traced filled(const Traced& text, const Values& values, int depth) const;
    Traced substituted(const Traced& reference, const Values& values, int depth) const;

    Sources& m_sources;
    std::optional<FileId> m_file;
    Values m_values;
    mutable std::size_t m_spent = 0;
};

} // namespace weft::jobfile
