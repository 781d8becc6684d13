#pragma once

#include "jobfile/ShellState.h"
#include "jobfile/Sources.h"

#include <set>
#include <tuple>

namespace weft::jobfile {

constexpr std::string_view notExported = "it is a shell variable that is never exported";
constexpr std::string_view cutOff =
    "its line is cut off from the command above by a missing `\\`, a blank after one, or a remark";

// Directly: by a launcher, a container or `exec`, whose whole purpose it is.
enum class Start : std::uint8_t { FromScript, Directly };

// How sure it is that a program is the job.
enum class Confidence : std::uint8_t { Faint, Program, Launched, Certain };

// The programs that a script starts, and which of them are the job.
class LaunchLog {
public:
    int nextOrder() { return ++m_order; }
    void record(const State& state, Confidence confidence);
    std::size_t count() const { return m_count; }
    bool hasProgram() const;
    // Later turns of a loop of unknown length start nothing new.
    bool isPaused = false;
    // In $(...), or with its output thrown away: only a launcher makes such a command the job.
    bool isAside = false;

    // Its value went into another variable or a command.
    void noteUse(const Assignment& assignment) { m_used.insert(assignment.namePlace); }
    void noteRead(const std::string& name, bool hasDefault) { m_hasDefault[name] |= hasDefault; }
    void noteProgram(std::string_view name) { m_programs.emplace(name); }
    void noteExport(const Assignment& assignment);
    // An option on a line that was meant to continue a command.
    void noteStray(const Assignment& assignment) { m_strays.insert_or_assign(assignment.name, assignment); }
    void noteScript(FileId file) { m_scripts.insert(file); }
    // Text that may write a file of settings, and is taken to if it names one.
    void noteWriting(const Traced& text);
    void noteMorePrograms(const Field& launcher);

    // `last` is the shell as the script leaves it, which is the job when nothing is started.
    std::vector<Job> jobs(const Sources& sources, const State& last) const;

private:
    struct Launch {
        State state;
        Confidence confidence = Confidence::Faint;
        int order = 0;
        std::set<std::tuple<Place, std::string, std::string>> fabricSettings; // with name and value
    };

    static bool isSameLaunch(const Launch& a, const Launch& b);
    Job jobOf(const Sources& sources, const Launch& launch) const;

    std::vector<Launch> m_launches; // each is sure to be a job, or has a setting that the others lack
    std::set<Place> m_used;
    std::map<std::string, bool> m_hasDefault; // for each variable that is read
    std::set<std::string> m_programs;
    std::map<std::string, Assignment> m_lateExports; // since the last program was started
    std::map<std::string, Assignment> m_strays;
    std::set<FileId> m_scripts;
    std::map<std::string, Place> m_unread; // the first place, by the reason
    std::size_t m_count = 0;
    int m_order = 0;
};

// Whether a variable belongs to NCCL, RCCL, UCX or what they run on.
bool isFabricName(std::string_view name);

} // namespace weft::jobfile
