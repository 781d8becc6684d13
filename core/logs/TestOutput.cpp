#include "logs/TestRuns.h"
#include "model/Version.h"

#include <span>

namespace weft {
namespace {

using TestWords = std::span<const std::string_view>;

constexpr std::size_t longestTestLine = 2048;

bool isTestDataType(std::string_view word) {
    static const auto types = splitWords("float half double bfloat16 int8 uint8 int32 uint32 int64 uint64 char int");
    return contains(types, word) || word.starts_with("f8e") || word.starts_with("fp8_");
}

// rccl-tests marks an error above its threshold with an asterisk.
std::optional<double> cellFigure(std::string_view word) {
    return testFigure(word.substr(0, word.size() - (word.ends_with('*') ? 1 : 0)));
}

bool isTestCell(std::string_view word) {
    return word == "N/A" || word == "-1" || word == "inf" || word == "nan" || word == "-nan" || cellFigure(word);
}

// A launcher's prefix may touch the first column.
std::string_view afterLastColon(std::string_view word) { return word.substr(word.find_last_of(":]") + 1); }

std::string_view wordAfter(TestWords words, std::string_view key) {
    const auto found = std::ranges::find(words, key);
    return found == words.end() || found + 1 == words.end() ? std::string_view() : found[1];
}

// mpirun tags each piece that a rank writes, so the tag that opens a row may come again inside it.
std::string withoutInnerTags(std::string_view line) {
    auto tag = line.substr(0, line.starts_with('[') ? line.find(']') + 1 : 0);
    if (line.substr(tag.size()).starts_with("<stdout>:"))
        tag = line.substr(0, line.find(':', tag.size()) + 1);
    return tag.empty() ? std::string(line) : replaceAll(line, tag, " ");
}

} // namespace

struct TestOutputReader::State {
    std::string file;
    std::vector<TestRun> runs;
    std::optional<TestRun> run;
    std::size_t entries = 0;
    int linesSinceTable = 0;
    int firstLineLost = 0; // to a limit

    // From the column header, when there was one.
    std::optional<bool> hasRoot;
    bool countsWrong = true;
    std::size_t cellsPerTiming = 4;
    std::size_t timingsPerRow = 2;

    // A row is printed in three pieces, and other output can land between them.
    std::optional<TestRow> row;

    TestRun& current(int line) {
        linesSinceTable = 0;
        if (!run)
            run = TestRun{.file = file, .line = line};
        return *run;
    }

    void endRow() {
        if (row && !row->timings.empty()) {
            ++entries;
            current(row->line).rows.push_back(std::move(*row));
        }
        row.reset();
    }

    void endRun() {
        endRow();
        if (run)
            appendCompleted(std::move(*run), runs);
        run.reset();
    }

    // A header line that this run has had already, or that follows its rows, begins another.
    TestRun& heading(int line, bool isRepeated) {
        endRow();
        if (run && (isRepeated || run->isFinished || !run->rows.empty() || !run->failure.empty()))
            endRun();
        return current(line);
    }

    void readDevice(TestWords words, int line) {
        const auto rank = parseNumber(wordAfter(words, "Rank"));
        const auto bus = std::ranges::find_if(words, [](auto word) { return word.starts_with('['); });
        if (!rank || *rank < 0 || *rank > 1'000'000 || wordAfter(words, "on").empty() || !contains(words, "Pid"))
            return;
        TestRun& to = heading(line, *rank == 0 && run && !run->devices.empty());
        ++entries;
        to.devices.push_back({.rank = *rank,
                              .group = parseNumber(wordAfter(words, "Group")).value_or(0),
                              .host = std::string(wordAfter(words, "on")),
                              .model = bus == words.end() ? "" : join(Names(bus + 1, words.end()), " ")});
    }

    void readColumns(TestWords words, int line) {
        heading(line, false);
        hasRoot = contains(words, "root");
        countsWrong = contains(words, "#wrong"); // before 2.13 the column is the largest rounding error
        cellsPerTiming = contains(words, "i_min") ? 8 : 4;
        timingsPerRow = static_cast<std::size_t>(std::ranges::count(words, "busbw"));
    }

    void readFooter(TestWords words, int line) {
        endRow();
        const auto figure = testFigure(wordAfter(words, ":"));
        if (!figure)
            return;
        TestRun& to = current(line);
        to.isFinished = true;
        if (words.front() == "Avg") {
            to.average = figure;
            to.missedOwnMinimum = words.back() == "FAILED";
        } else {
            to.outOfBounds = static_cast<std::uint64_t>(std::min(*figure, 1e18));
        }
    }

    void readComment(std::string_view text, int line) {
        constexpr std::string_view openings[] = {"Rank",    "nccl-", "rccl-", "Collective",
                                                 "nThread", "size",  "Out",   "Avg"};
        const auto opens = [text = trim(text)](std::string_view opening) { return text.starts_with(opening); };
        const auto words = std::ranges::any_of(openings, opens) ? splitWords(text) : std::vector<std::string_view>();
        if (words.size() < 3)
            return;
        const auto first = words.front();
        if (first == "Rank") {
            readDevice(words, line);
        } else if (first == "nccl-tests" || first == "rccl-tests") {
            const auto version = Version::parse(words.back().substr(words.back().find('=') + 1));
            heading(line, true).nccl = version && hasText(words.back(), "library=") ? version->text() : "";
        } else if (first == "Collective" && words[2] == "starting:") {
            heading(line, run && run->largestAsked).collective = collectiveNamed(words.back());
        } else if (first == "nThread") {
            heading(line, run && run->largestAsked).largestAsked =
                parseNumber<std::uint64_t>(wordAfter(words, "maxBytes"));
        } else if (first == "size" && contains(words, "busbw")) {
            readColumns(words, line);
        } else if ((first == "Out" && words[2] == "bounds") || (first == "Avg" && words[2] == "bandwidth")) {
            readFooter(words, line);
        }
    }

    void addTimings(TestWords cells) {
        for (; cells.size() >= cellsPerTiming; cells = cells.subspan(cellsPerTiming))
            row->timings.push_back({.microseconds = cellFigure(cells[0]).value_or(0),
                                    .algorithmBandwidth = cellFigure(cells[1]).value_or(0),
                                    .busBandwidth = cellFigure(cells[2]).value_or(0),
                                    .wrong = countsWrong ? cellFigure(cells[3]) : std::nullopt});
        if (row->timings.size() >= timingsPerRow)
            endRow();
    }

    bool startRow(TestWords words, int line) {
        const auto type = std::ranges::find_if(words, isTestDataType);
        if (type == words.end() || type - words.begin() < 2 || !parseNumber<std::uint64_t>(type[-1]))
            return false;
        const auto bytes = parseNumber<std::uint64_t>(afterLastColon(type[-2]));
        if (!bytes)
            return false;
        TestRow started{.bytes = *bytes, .type = std::string(*type), .line = line};
        TestWords cells(type + 1, words.end());
        if (!cells.empty() && !isTestCell(cells.front())) {
            started.operation = cells.front();
            cells = cells.subspan(1);
        }
        cells = {cells.begin(), std::ranges::find_if_not(cells, isTestCell)};
        if (!hasRoot && cells.size() < 8)
            return false; // with no header, only a whole row is known for one
        if (!cells.empty() && hasRoot.value_or(cells.size() % 4 == 1)) {
            started.root = parseNumber(cells.front());
            cells = cells.subspan(1);
        }
        if (!hasRoot)
            countsWrong = started.root && !started.operation.empty();
        endRow();
        if (run && run->isFinished)
            endRun();
        row = std::move(started);
        addTimings(cells);
        return true;
    }

    void continueRow(std::vector<std::string_view> words) {
        // -S ends the row with a date and a time.
        if (words.size() > 2 && std::ranges::count(words[words.size() - 2], '-') == 2)
            words.resize(words.size() - 2);
        const auto first = std::find_if_not(words.rbegin(), words.rend(), isTestCell).base();
        const TestWords cells(first, words.end());
        if (!cells.empty() && cells.size() % cellsPerTiming == 0)
            addTimings(cells);
    }

    // What precedes "host:pid:tid [gpu] NCCL INFO", where the host's name may touch a row's last cell.
    std::string_view beforeNcclLine(std::string_view line, std::size_t mark) const {
        auto head = line.substr(0, mark);
        head = head.substr(0, head.rfind(" ["));
        for (int i = 0; i < 2; ++i)
            head = head.substr(0, head.rfind(':'));
        const auto last = head.rfind(' ');
        if (last == std::string_view::npos || last < 12)
            return {};
        const auto glued = head.substr(last + 1);
        const auto own = run && !run->devices.empty() ? split(run->devices.front().host, '.').front() : "";
        if (!own.empty() && glued.ends_with(own))
            return head.substr(0, head.size() - own.size());
        for (const std::string_view usual : {"N/A", "-1", "0"})
            if (glued.starts_with(usual))
                return head.substr(0, last + 1 + usual.size());
        return head.substr(0, last);
    }

    void readFailure(std::string_view line, std::size_t at, int number) {
        endRow();
        TestRun& to = current(number);
        if (!to.failure.empty())
            return;
        to.failure = trim(line.substr(line.substr(0, at).find_last_of(" >]") + 1));
        to.failureLine = number;
    }

    void feed(std::string_view line, int number) {
        constexpr int farthestRow = 5000; // of lines that are not NCCL's
        if (entries >= mostTestEntries || runs.size() >= mostTestRuns) {
            firstLineLost = firstLineLost > 0 ? firstLineLost : number;
            return;
        }
        line = line.substr(0, longestTestLine);
        // A search is fast when its first letter is rare.
        if (const auto word = line.find("NCCL "); word != std::string_view::npos && word > 0 && line[word - 1] == ' ') {
            const auto mark = word - 1;
            if (line.substr(mark).starts_with(" NCCL failure") && line.substr(0, mark).ends_with(": Test"))
                return readFailure(line, mark - 6, number);
            if (!hasRoot || !run || run->isFinished)
                return;
            line = beforeNcclLine(line, mark);
        }
        if (const auto hash = line.find('#'); hash != std::string_view::npos)
            return readComment(line.substr(hash + 1), number);
        if (const auto at = line.find("Test "); at != std::string_view::npos && at >= 2)
            if (line.substr(at).starts_with("Test CUDA failure") || line.substr(at).starts_with("Test HIP failure"))
                return readFailure(line, at - 2, number);
        // Far from any table, only a row of floats is looked for, which spares other lines the splitting.
        const bool isInTable = row || (run && !run->isFinished && ++linesSinceTable < farthestRow);
        if (!isInTable && !hasText(line, "float "))
            return;
        const std::string untagged = withoutInnerTags(line);
        auto words = splitWords(untagged);
        if (!startRow(words, number) && row)
            continueRow(std::move(words));
    }
};

TestOutputReader::TestOutputReader(std::string file) : m_state(std::make_unique<State>()) {
    m_state->file = std::move(file);
}
TestOutputReader::TestOutputReader(TestOutputReader&&) noexcept = default;
TestOutputReader& TestOutputReader::operator=(TestOutputReader&&) noexcept = default;
TestOutputReader::~TestOutputReader() = default;

void TestOutputReader::feed(std::string_view line, int number) { m_state->feed(line, number); }

int TestOutputReader::firstLineLost() const { return m_state->firstLineLost; }

std::vector<TestRun> TestOutputReader::finish() {
    m_state->endRun();
    return std::move(m_state->runs);
}

} // namespace weft
