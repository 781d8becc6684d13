#include "base/Decode.h"
#include "base/Files.h"
#include "base/Json.h"
#include "catalog/Catalog.h"
#include "logs/TestRuns.h"
#include "model/Version.h"

// The files that the tests write when asked: -J of nccl-tests, and -x of rccl-tests.
namespace weft {
namespace {

const Json& memberOf(const Json& object, const char* key) {
    static const Json absent;
    const auto found = object.find(key);
    return found == object.end() ? absent : *found;
}

const Json& listIn(const Json& object, const char* key) {
    static const Json none = Json::array();
    const Json& value = memberOf(object, key);
    return value.is_array() ? value : none;
}

std::string textIn(const Json& object, const char* key) {
    const Json& value = memberOf(object, key);
    return value.is_string() ? std::string(trim(value.get_ref<const std::string&>())) : "";
}

// Some numbers are written as strings.
std::optional<double> figureIn(const Json& object, const char* key) {
    const Json& value = memberOf(object, key);
    const auto figure = value.is_number() ? std::optional(value.get<double>()) : testFigure(textIn(object, key));
    return figure >= 0 && figure < 1e18 ? figure : std::nullopt;
}

std::uint64_t sizeIn(const Json& object, const char* key) {
    return static_cast<std::uint64_t>(figureIn(object, key).value_or(0));
}

int countIn(const Json& object, const char* key) {
    return static_cast<int>(std::min<std::uint64_t>(sizeIn(object, key), 1'000'000));
}

// The environment may hold secrets, also under names that only start like NCCL's.
void keepFabricSettings(const Json& report, TestRun& run) {
    for (const Json& entry : listIn(report, "env")) {
        const std::string text = entry.is_string() ? entry.get<std::string>() : "";
        const std::string name = text.substr(0, text.find('='));
        const Variable* known = name.size() < text.size() ? findVariable(name) : nullptr;
        if (known && known->name == name)
            run.settings[name] = text.substr(name.size() + 1);
    }
}

TestRow reportedRow(const Json& result) {
    TestRow row{.bytes = sizeIn(result, "size"),
                .type = textIn(result, "type"),
                .operation = textIn(result, "redop"),
                .root = parseNumber(textIn(result, "root"))};
    for (const char* half : {"out_of_place", "in_place"})
        if (const Json& timing = memberOf(result, half); timing.is_object())
            row.timings.push_back({figureIn(timing, "time").value_or(figureIn(timing, "cpu_time").value_or(0)),
                                   figureIn(timing, "alg_bw").value_or(0), figureIn(timing, "bus_bw").value_or(0),
                                   figureIn(timing, "nwrong")});
    return row;
}

TestRun ncclTestsReport(const Json& report, const std::string& file) {
    TestRun run{.file = file, .line = 1};
    if (const Json& arguments = listIn(report, "args"); !arguments.empty() && arguments.front().is_string())
        run.collective = collectiveNamed(arguments.front().get<std::string>());
    if (const auto version = Version::parse(std::to_string(sizeIn(report, "nccl_version"))))
        run.nccl = version->text();
    keepFabricSettings(report, run);
    const Json& config = memberOf(report, "config");
    run.largestAsked = sizeIn(config, "maximum_bytes");
    for (const Json& device : listIn(config, "devices"))
        run.devices.push_back({countIn(device, "rank"), countIn(device, "group"), textIn(device, "hostname"),
                               textIn(device, "device_info")});
    for (const Json& result : listIn(report, "results"))
        if (TestRow row = reportedRow(result); !row.timings.empty())
            run.rows.push_back(std::move(row));
    run.isFinished = report.contains("out_of_bounds");
    run.outOfBounds = sizeIn(memberOf(report, "out_of_bounds"), "count");
    for (const std::string spelling : {"bandwidth", "bandwidith"}) { // misspelt up to 2.17.8
        const Json& average = memberOf(report, ("average_bus_" + spelling).c_str());
        if (average.is_object()) {
            run.average = figureIn(average, spelling.c_str());
            run.missedOwnMinimum = memberOf(average, "okay") == Json(false);
        }
    }
    for (const Json& error : listIn(report, "errors"))
        if (error.is_string() && !run.isFinished && run.failure.empty())
            run.failure = error.get<std::string>();
    return run;
}

// rccl-tests writes one record for each half of a row, and names no host.
void addRcclRecord(const Json& record, const std::string& file, int line, std::vector<TestRun>& tables) {
    TestRun shape{
        .file = file, .line = line, .collective = collectiveNamed(textIn(record, "name")), .isFinished = true};
    const int perNode = countIn(record, "ranksPerNode");
    const auto gpus = sizeIn(record, "gpusPerRank") * sizeIn(record, "ranks");
    shape.ranks = perNode > 0 ? static_cast<int>(std::min<std::uint64_t>(gpus, 1'000'000)) : countIn(record, "gpus");
    shape.nodes = perNode > 0 ? countIn(record, "ranks") / perNode : 1;
    if (shape.ranks == 0 || shape.nodes == 0)
        shape.ranks = shape.nodes = std::nullopt;
    if (tables.empty() || tables.back().collective != shape.collective || tables.back().ranks != shape.ranks ||
        tables.back().nodes != shape.nodes)
        tables.push_back(std::move(shape));
    auto& rows = tables.back().rows;
    if (rows.empty() || countIn(record, "inPlace") == 0 || rows.back().bytes != sizeIn(record, "size"))
        rows.push_back({.bytes = sizeIn(record, "size"),
                        .type = textIn(record, "type"),
                        .operation = textIn(record, "redop"),
                        .line = line});
    rows.back().timings.push_back({figureIn(record, "time").value_or(0), figureIn(record, "algBw").value_or(0),
                                   figureIn(record, "busBw").value_or(0), figureIn(record, "wrong")});
}

// Some releases write a column of nodes that their header lacks, so cells are counted from the right.
std::optional<Json> rcclRecordOfCsv(std::string_view line, char separator) {
    const auto cells = split(line, separator);
    if (cells.size() < 11)
        return std::nullopt;
    auto keys = splitWords("wrong busBw algBw time inPlace redop type size");
    for (const auto key : splitWords(cells.size() == 11 ? "gpus" : "gpusPerRank ranksPerNode ranks"))
        keys.push_back(key);
    const auto plain = [](std::string_view cell) { return replaceAll(replaceAll(trim(cell), "\"", ""), ",", "."); };
    Json record{{"name", plain(cells[1])}};
    for (std::size_t i = 0; i < keys.size(); ++i)
        record[std::string(keys[i])] = plain(cells[cells.size() - 1 - i]);
    return record;
}

Result<std::vector<TestRun>> rcclTestsLines(std::string_view text, const std::string& file) {
    std::vector<TestRun> tables;
    char separator = ',';
    int number = 0;
    for (const auto raw : splitLines(text)) {
        const auto line = trim(raw);
        ++number;
        if (hasText(line, "numCycle") && !line.starts_with('{'))
            separator = line[std::min(line.find_first_of(",;\t"), line.size() - 1)];
        else if (!line.empty()) {
            const auto record = line.starts_with('{') ? std::optional(Json::parse(line, nullptr, false))
                                                      : rcclRecordOfCsv(line, separator);
            if (!record || !figureIn(*record, "busBw") || !figureIn(*record, "size"))
                return fail("this line of rccl-tests results has no size or no bus bandwidth", file, number);
            addRcclRecord(*record, file, number, tables);
        }
    }
    return tables;
}

Result<std::vector<TestRun>> reportedTables(std::string_view text, const std::string& file) {
    const auto start = trim(text);
    if (!start.starts_with('[') && !(start.starts_with('{') && hasText(start.substr(0, 256), "\"start_time\"")))
        return rcclTestsLines(text, file);
    try {
        const Json report = Json::parse(text);
        if (report.is_object())
            return std::vector{ncclTestsReport(report, file)};
        std::vector<TestRun> tables;
        for (const Json& record : report)
            addRcclRecord(record, file, 1, tables);
        return tables;
    } catch (const Json::parse_error& error) {
        // The parser's own message quotes the text, which may be the environment.
        return fail(error.byte >= text.size() ? "the results end early: the test was stopped before it finished"
                                              : "the results are not valid JSON here",
                    file, lineAt(text, std::min(error.byte, text.size())));
    } catch (const Json::exception&) {
        return fail("the results hold a number that is too large", file);
    }
}

} // namespace

bool isTestReport(std::string_view head) {
    const std::string start(trim(cleanPaste(head.substr(0, 1024))));
    const auto opening = std::string_view(start).substr(0, 256);
    if (opening.starts_with('{') && hasText(opening, "\"version\"") && hasText(opening, "\"start_time\"") &&
        hasText(opening, "\"args\""))
        return true;
    return opening.substr(0, 32).find("numCycle") < 16 && hasText(lower(start), "busbw");
}

Result<std::vector<TestRun>> readTestReport(std::string_view text, const std::string& file) {
    return reportedTables(cleanPaste(text), file).map([](std::vector<TestRun> tables) {
        std::vector<TestRun> runs;
        for (TestRun& table : tables)
            appendCompleted(std::move(table), runs);
        return runs;
    });
}

} // namespace weft
