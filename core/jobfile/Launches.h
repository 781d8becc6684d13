#pragma once

#include "jobfile/Trails.h"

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
    void record(const State& state, Confidence confidence, const std::string& program);
    std::size_t count() const { return m_count; }
    bool hasProgram() const;
    // Later turns of a loop of unknown length start nothing new.
    bool isPaused = false;
    // In $(...), or with its output thrown away: only a launcher makes such a command the job.
    bool isAside = false;
    // Tells apart the commands that run in the background; 0 in the foreground.
    int task = 0;
    // What the last `ray start` had, which is what Ray's workers have.
    std::shared_ptr<const State> ray;
    Trails trails;

    // Its value went into another variable or a command.
    void noteUse(const Assignment& assignment) { m_used.insert(assignment.namePlace); }
    void noteRead(const std::string& name, bool hasDefault) { m_hasDefault[name] |= hasDefault; }
    void noteProgram(std::string_view name) { m_programs.emplace(name); }
    void noteExport(const Assignment& assignment);
    void noteStray(Assignment assignment, Reach reach, std::string_view why);
    void noteFile(FileId file) { m_files.insert(file); }
    bool hasFile(FileId file) const { return m_files.contains(file); }
    void noteIssue(SyntaxIssue issue);
    // Text that may write a file of settings, and is taken to if it names one.
    void noteWriting(const Traced& text);
    // `program` starts something that does not inherit `state`.
    void noteSubmission(const State& state, Place place, std::string_view program);
    // It looks like a line for another script to take in.
    void notePrinted(const Traced& text);

    // `last` is the shell as the script leaves it, which is the job when nothing is started.
    std::vector<Job> jobs(Sources& sources, const State& last, JobFormat format) const;

private:
    struct Launch {
        State state;
        Confidence confidence = Confidence::Faint;
        int order = 0;
        int task = 0;
        std::set<std::tuple<Place, std::string, std::string>> fabricSettings; // with name and value

        // Takes on the programs of a launch that is not judged by itself.
        void standFor(const Launch& other);
    };

    struct Submission {
        Place place;
        std::string program;
        int order = 0;
    };

    void listWhatLeaves(Ledger& ledger, const std::vector<Job>& jobs) const;
    static bool isSameLaunch(const Launch& a, const Launch& b);
    bool isRayUnder(const Launch& start, const Launch& program) const;
    Job jobOf(const Sources& sources, const Launch& launch) const;
    std::vector<Job> jobsOfLaunches(const Sources& sources, const State& last) const;

    std::vector<Launch> m_launches; // each is sure to be a job, or has a setting that the others lack
    std::set<Place> m_used;
    std::map<std::string, bool> m_hasDefault; // for each variable that is read
    std::set<std::string> m_programs;
    std::map<std::string, Assignment> m_lateExports; // since the last program was started
    std::map<Place, Stray> m_strays;
    std::set<FileId> m_files;
    std::map<std::tuple<std::string, std::size_t, SyntaxIssue::Kind>, SyntaxIssue> m_issues;
    std::set<Place> m_pastLimit;
    std::optional<Place> m_writesSettings;
    std::optional<Submission> m_submission; // the last
    std::set<Place> m_printed;
    std::size_t m_count = 0;
    int m_order = 0;
};

} // namespace weft::jobfile
