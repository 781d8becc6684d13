#pragma once

#include "repository/FolderJobs.h"

#include <set>
#include <tuple>

namespace weft {

// One verdict on the readings of a folder, in which nothing is said twice.
class FolderVerdict {
public:
    explicit FolderVerdict(const Project* project) : m_project(project) {}

    void add(const FileReading& reading, Verdict verdict);
    // Only after the whole project has been added does it show that a waiver is not needed.
    void addUnusedWaivers();
    // `passed` are the files that no reading accounts for.
    Verdict take(const std::vector<Input>& passed) &&;

private:
    using Key = std::tuple<std::string, std::string, std::string, std::size_t>;
    struct Said {
        Finding finding;
        Names files; // of the jobs that have it
        bool isOfNodes = false;
    };
    struct Gap {
        Unchecked unchecked;
        Names files;
    };

    static void merge(std::map<Key, Said>& said, Finding finding, const std::string& file);
    void noteUses(const FileReading& reading, const Verdict& verdict);
    bool isNeededElsewhere(const Said& said) const;

    const Project* m_project;
    Verdict m_all;
    std::map<Key, Said> m_findings;
    std::map<Key, Said> m_suppressed;
    std::map<std::tuple<std::string, std::string, Names>, Gap> m_gaps;
    std::set<Key> m_inputs;
    std::set<std::string> m_assumptions;
    std::set<std::string> m_judged;
    std::set<std::string> m_unreachable;
    std::map<std::pair<std::string, std::size_t>, std::set<std::string>> m_commentsReaders; // by their place
    std::set<const Waiver*> m_neededWaivers;
    std::size_t m_filesWithJobs = 0;
};

// One entry for each file, by name. It is not understood if any part of it is.
std::vector<Input> fatesOfFiles(const std::vector<Input>& inputs);

} // namespace weft
