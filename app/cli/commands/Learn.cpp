#include "base/Shell.h"
#include "cli/Command.h"
#include "learn/Causes.h"
#include "report/LearnJson.h"
#include "report/LearnText.h"
#include "tasks/LearnFolder.h"

#include <fmt/format.h>

#include <iostream>

namespace weft::cli {
namespace {

class LearnCommand final : public Command {
public:
    const char* name() const override { return "learn"; }
    const char* summary() const override { return "Practise on incident labs, drills and lessons"; }
    bool keepToFacts() override { return true; }

    void declare(Options& options) override {
        options.arguments(
            "WHAT", m_words,
            "Nothing, to list the course; or show LAB, start LAB [FOLDER], cause [LETTER], hint, reveal, "
            "do ACTION, undo ACTION, grade, solution (these seven in a lab's folder, or followed by its name), "
            "lesson [NAME], drill [TOPIC] or reset");
        options.repeated("--labs", "FOLDER", m_labFolders, "Also load a teacher's labs from this folder");
        options.flag("--nothing-broken", m_nothingBroken, "With grade: name as the cause that nothing is broken");
        options.value("--seed", "WORD", m_seed, "With drill: one seed gives everyone the same questions");
        options.number("--count", "N", m_count, "With drill: stop after this many (default: no end, or 10 on a sheet)");
        options.flag("--sheet", m_sheet, "With drill: print the questions, and then their answers, instead of asking");
        options.flag("--json", m_json, "Print JSON");
    }

    Result<Exit> run() override {
        m_store.emplace();
        auto status = dispatch();
        if (m_store->problem())
            fmt::print(
                stderr,
                "weft: {}\nProgress is not being saved. `weft learn reset` sets the file aside, and starts afresh.\n",
                printable(m_store->problem()->text()));
        return status;
    }

private:
    struct Verb {
        std::string_view usage;
        std::size_t least;
        std::size_t most;
        Result<Exit> (LearnCommand::*run)();
    };

    Result<Exit> dispatch() {
        static constexpr std::array verbs{
            Verb{"list", 0, 0, &LearnCommand::list},
            Verb{"show LAB", 1, 1, &LearnCommand::show},
            Verb{"start LAB [FOLDER]", 1, 2, &LearnCommand::start},
            Verb{"cause [LETTER] [FOLDER]", 0, 2, &LearnCommand::cause},
            Verb{"hint [FOLDER]", 0, 1, &LearnCommand::hint},
            Verb{"reveal [FOLDER]", 0, 1, &LearnCommand::reveal},
            Verb{"do ACTION [FOLDER]", 1, 2, &LearnCommand::act},
            Verb{"undo ACTION [FOLDER]", 1, 2, &LearnCommand::act},
            Verb{"grade [FOLDER]", 0, 1, &LearnCommand::grade},
            Verb{"solution [FOLDER]", 0, 1, &LearnCommand::solution},
            Verb{"lesson [NAME]", 0, 1, &LearnCommand::lesson},
            Verb{"drill [TOPIC]", 0, 1, &LearnCommand::drill},
            Verb{"reset", 0, 0, &LearnCommand::reset},
        };
        if (m_words.empty())
            m_words = {"list"};
        const auto verb =
            std::ranges::find(verbs, m_words.front(), [](const Verb& each) { return splitWords(each.usage).front(); });
        if (verb == verbs.end() && m_words.size() > 1)
            return fail(
                fmt::format("{} is nothing that `weft learn` does\nSee `weft learn --help`.", quote(m_words.front())));
        if (verb == verbs.end()) {
            m_words.insert(m_words.begin(), contains(learn::lessonIds(), m_words.front()) ? "lesson" : "show");
            return dispatch();
        }
        if (m_words.size() <= verb->least || m_words.size() > verb->most + 1)
            return fail(fmt::format("the form is `weft learn {}`", verb->usage));
        if (m_nothingBroken && m_words.front() != "grade")
            return fail("--nothing-broken goes with `weft learn grade`");
        if ((m_sheet || m_count || !m_seed.empty()) && m_words.front() != "drill")
            return fail("--seed, --count and --sheet go with `weft learn drill`");
        return (this->*verb->run)();
    }

    std::string word(std::size_t index, const std::string& fallback = {}) const {
        return index < m_words.size() ? m_words[index] : fallback;
    }

    Exit print(const Json& json, const std::string& text, Exit status = Exit::Ok) const {
        fmt::print("{}", m_json ? jsonText(json) : text);
        return status;
    }

    const learn::Course& loadLabs() {
        m_course = learn::loadCourse(m_labFolders);
        for (const Error& problem : m_course.problems)
            fmt::print(stderr, "weft: {}\n", printable(problem.text()));
        return m_course;
    }

    Result<const learn::Lab*> labInFolder(const std::string& path) {
        return learn::openLabFolder(path).and_then([this](learn::LabFolder folder) {
            m_folder = std::move(folder);
            // A folder given now is where the teacher's labs have moved to.
            if (m_labFolders.empty() && !m_folder.teacherFolder.empty())
                m_labFolders.push_back(m_folder.teacherFolder);
            return loadLabs().find(m_folder.lab);
        });
    }

    Result<const learn::Lab*> labByFolderOrName() {
        return m_words.size() == 1 || learn::isLabFolder(word(1)) ? labInFolder(word(1, "."))
                                                                  : loadLabs().find(word(1));
    }

    Result<Exit> list() {
        const learn::Course& course = loadLabs();
        const learn::Progress& progress = m_store->progress();
        return print(learn::courseJson(course, progress), learn::courseText(course, progress),
                     course.problems.empty() ? Exit::Ok : Exit::BadInput);
    }

    Result<Exit> show() {
        return labByFolderOrName().map([this](const learn::Lab* lab) {
            const std::string next = m_folder.path.empty()
                                         ? fmt::format("\n`weft learn start {}` lays out its files.\n", lab->id)
                                         : learn::stepsText(*lab, m_folder.sitting);
            return print(learn::labJson(m_course, *lab, *m_store), learn::briefText(*lab) + next);
        });
    }

    Result<Exit> start() {
        const auto lab = loadLabs().find(word(1));
        const auto folder = lab ? learn::layOutLab(**lab, word(2, (*lab)->id)) : fail(lab.error());
        if (!folder)
            return fail(folder.error());
        std::ranges::for_each(folder->copiesKept, tell);
        m_store->noteStart(**lab);
        Json json = learn::labJson(m_course, **lab, *m_store);
        json["folder"] = folder->path;
        return print(json, fmt::format("{}\nIts files are in a folder:\n  cd {}\n{}", learn::briefText(**lab),
                                       printable(shellWord(folder->path)), learn::stepsText(**lab, folder->sitting)));
    }

    Result<Exit> hint() {
        return labByFolderOrName().map([this](const learn::Lab* lab) {
            m_store->takeHint(*lab);
            return print(learn::labJson(m_course, *lab, *m_store), learn::hintsText(*lab, m_store->hintsTaken(*lab)));
        });
    }

    Result<Exit> act() {
        const bool takes = word(0) == "do";
        const auto lab = labInFolder(word(2, "."));
        if (const auto done = lab ? learn::setLabAction(**lab, m_folder, word(1), takes) : fail(lab.error()); !done)
            return fail(done.error());
        std::ranges::for_each(m_folder.copiesKept, tell);
        const learn::LabAction& action = *(*lab)->action(word(1));
        const std::string version = learn::ncclOfLab(**lab, m_folder.sitting.actions).text();
        return print({{"lab", (*lab)->id}, {"actions", m_folder.sitting.actions}, {"nccl", version}},
                     fmt::format("{}: {}.\n{}\n", takes ? "Done" : "Taken back", action.text,
                                 action.nccl ? "The job now uses NCCL " + version + "."
                                             : "cluster.json shows the nodes as they now are."));
    }

    Result<Exit> cause() {
        // A letter is a letter, even beside a folder of that name.
        const bool onlyLists = m_words.size() == 1 || (m_words.size() == 2 && word(1).size() > 1);
        const auto lab = labInFolder(word(onlyLists ? 1 : 2, "."));
        if (!lab)
            return fail(lab.error());
        learn::Sitting& sitting = m_folder.sitting;
        if (onlyLists)
            return print(learn::sittingJson(**lab, sitting), learn::causesText(**lab, sitting));
        const auto named = learn::causeByLetter(**lab, word(1));
        if (!named)
            return fail(named.error());
        m_store->nameCause(**lab, sitting, **named);
        return learn::keepSitting(m_folder).map([&] {
            Json json = learn::sittingJson(**lab, sitting);
            json.update({{"right", (*named)->isRight}, {"remark", learn::replyTo(**named)}});
            return print(json, learn::replyTo(**named) + "\n", (*named)->isRight ? Exit::Ok : Exit::Failed);
        });
    }

    Result<Exit> reveal() {
        return labInFolder(word(1, ".")).and_then([this](const learn::Lab* lab) {
            const bool counts = m_folder.sitting.holdsBack();
            m_store->askForFindings(*lab, m_folder.sitting);
            return learn::keepSitting(m_folder).map([&] {
                return print(learn::sittingJson(*lab, m_folder.sitting),
                             fmt::format("Every command now works on this lab's files.{}\n",
                                         counts ? " That counts as a hint." : ""));
            });
        });
    }

    Result<Exit> grade() {
        const auto found = labInFolder(word(1, "."));
        const auto job = found ? learn::jobIn(**found, m_folder) : fail(found.error());
        if (!job)
            return fail(job.error());
        const learn::Lab& lab = **found;
        learn::Sitting& sitting = m_folder.sitting;
        if (m_nothingBroken)
            m_store->nameCause(lab, sitting, lab.causes.back());
        auto grade = m_nothingBroken && !lab.causes.back().isRight
                         ? learn::Grade{.summary = "Not yet: there is a fault to find."}
                         : learn::runAgain(lab, sitting, *job, m_folder.path);
        if (!grade)
            return fail(grade.error());
        m_store->noteGrade(lab, sitting, *grade);
        const learn::LabRecord record = m_store->progress().of(lab.id);
        return learn::keepSitting(m_folder).map([&] {
            return print(learn::gradeJson(lab, sitting, *grade, record),
                         learn::gradeText(lab, *grade) + (grade->passed ? afterPass(record)
                                                          : sitting.hasNamedCause
                                                              ? ""
                                                              : "\n" + learn::causesText(lab, sitting)),
                         grade->passed ? Exit::Ok : Exit::Failed);
        });
    }

    std::string afterPass(const learn::LabRecord& record) const {
        const learn::Lab* next = learn::nextLab(m_course, m_store->progress());
        return fmt::format("\n{}{}\n",
                           trim(learn::passSummary(record) + " " + learn::courseSummary(m_course, m_store->progress())),
                           next ? " Next: weft learn start " + next->id : "");
    }

    Result<Exit> solution() {
        return labByFolderOrName().map([this](const learn::Lab* lab) {
            m_store->noteSolutionSeen(*lab);
            return print(learn::solutionJson(*lab), learn::solutionText(*lab));
        });
    }

    Result<Exit> lesson() {
        if (m_words.size() == 1)
            return print({{"lessons", learn::courseJson({}, m_store->progress())["lessons"]}},
                         learn::lessonListText(m_store->progress()));
        return learn::loadLesson(word(1)).map([this](const learn::Lesson& lesson) {
            m_store->noteRead(lesson);
            return print(learn::lessonJson(lesson), learn::lessonText(lesson, loadLabs()));
        });
    }

    Result<Exit> drill() {
        constexpr long long longestDrill = 100'000;
        if (m_count && (*m_count < 1 || *m_count > longestDrill))
            return fail(fmt::format("--count is from 1 to {}", longestDrill));
        if (trim(m_seed).empty())
            m_seed = learn::freshDrillSeed();
        return learn::drillQuestion(m_seed, word(1), 1).map([this](const learn::DrillQuestion&) {
            return m_sheet || m_json ? printSheet() : askQuestions();
        });
    }

    Exit printSheet() const {
        Json questions = Json::array();
        std::string sheet = fmt::format("Drill with the seed {}\n", printable(m_seed));
        std::string key = "\nAnswers\n";
        for (std::uint64_t number = 1; std::cmp_less_equal(number, m_count.value_or(10)); ++number) {
            const learn::DrillQuestion question = *learn::drillQuestion(m_seed, word(1), number);
            questions.push_back(learn::questionJson(question, number));
            sheet += "\n" + learn::questionText(question, number);
            key += fmt::format("\n{}. {}", number, learn::answerText(question));
        }
        return print({{"seed", m_seed}, {"questions", questions}}, sheet + key);
    }

    // Nothing when the learner stops.
    static std::optional<Names> askForAnswer(const learn::DrillQuestion& question) {
        for (std::string line;;) {
            fmt::print("\nYour answer: ");
            std::fflush(stdout);
            if (!std::getline(std::cin, line) || trim(line) == "q")
                return std::nullopt;
            auto answer = learn::readDrillAnswer(question, line);
            if (answer)
                return std::move(*answer);
            fmt::print("Please {}.", answer.error().message);
        }
    }

    Exit askQuestions() {
        fmt::print("Drill with the seed {}. Answer q to stop.\n", printable(m_seed));
        std::uint64_t asked = 0;
        std::uint64_t right = 0;
        for (; !m_count || std::cmp_less(asked, *m_count); ++asked) {
            const learn::DrillQuestion question = *learn::drillQuestion(m_seed, word(1), asked + 1);
            fmt::print("\n{}", learn::questionText(question, asked + 1));
            const auto answer = askForAnswer(question);
            if (!answer)
                break;
            const bool isRight = *answer == question.answer;
            right += isRight ? 1 : 0;
            m_store->noteAnswer(question, isRight);
            fmt::print("{} {}", isRight ? "Right." : "No.", learn::answerText(question));
        }
        fmt::print("\n{} of {} right.\n", right, asked);
        return Exit::Ok;
    }

    Result<Exit> reset() {
        return m_store->startAfresh().map([this](const std::string& aside) {
            return aside.empty()
                       ? print(Json::object(), "There is no progress to forget.\n")
                       : print({{"kept_as", aside}},
                               fmt::format("Starting afresh. The old file is kept as {}.\n", printable(aside)));
        });
    }

    Names m_words;
    Names m_labFolders;
    std::string m_seed;
    std::optional<long long> m_count;
    bool m_nothingBroken = false;
    bool m_sheet = false;
    bool m_json = false;
    std::optional<learn::ProgressStore> m_store; // read only when this command runs
    learn::Course m_course;
    learn::LabFolder m_folder;
};

} // namespace

std::unique_ptr<Command> makeLearnCommand() { return std::make_unique<LearnCommand>(); }

} // namespace weft::cli
