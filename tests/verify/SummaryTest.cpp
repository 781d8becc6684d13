#include "verify/Summary.h"

#include "report/VerifyText.h"
#include "support/Catch.h"
#include "support/Fixtures.h"
#include "verify/ResultGrid.h"

namespace weft::verify {
namespace {

Summary passingSummary() {
    const Measurement measured{{"n1", "n2"}, "mlx5_0", true, Standing::Passed,
                               385.1,        400,      "",   "fabric/0001-perftest.txt"};
    return {.startedAt = "2026-12-25T10:00:00Z",
            .via = "ssh",
            .profile = "roce",
            .nodes = {"n1", "n2"},
            .racks = {{"a", {"n1"}}, {"b", {"n2"}}},
            .rungs = {{Rung::Perftest, Standing::Passed, "1 test", {"a remark"}, {measured}},
                      {Rung::Ucx, Standing::Skipped}}};
}

} // namespace

TEST_CASE("one cause is told once, though it names each host") {
    const Summary summary{
        .nodes = {"n1", "n2", "n3"},
        .unreachable = {{"n1", "n1 refused the login"}, {"n2", "n2 refused the login"}, {"n3", "n3 timed out"}}};
    CHECK(silentNodeLines(summary) == Names{"n[1-2]: HOST refused the login", "n3: n3 timed out"});
    CHECK(leadOf(summary) == "could not test: no node answered");
}

TEST_CASE("a failure is drawn on both its ends, until one of them is blamed") {
    Summary summary = passingSummary();
    summary.rungs[0].measurements.push_back({{"n1", "n2"}, "mlx5_0", false, Standing::Failed});
    const auto standings = [&summary] {
        Names found;
        for (const ResultGrid::Row& row : gridOf(summary, 0).rows)
            found.push_back(row.name + " " + wordsFor(row.cells.at(0)->standing));
        return found;
    };
    CHECK(standings() == Names{"n1 failed", "n2 failed"});
    summary.exclude = {{"n2", "perftest: no traffic", {"mlx5_0"}}};
    CHECK(standings() == Names{"n2 failed", "n1 passed"});
    CHECK(leadOf(summary) == "n2 mlx5_0 failed a test: RDMA on each rail");
}

TEST_CASE("a summary reads back as it was written") {
    Summary summary = passingSummary();
    summary.states = {{"n1", "2026-12-25T09:00:00Z", "a1", "b2", "c3", "d4"}};
    summary.exclude = {{"n3", "its port is down"}};
    summary.experiments = {
        {"SHARP", Experiment::Conclusion::Adopt, "better", {"a note"}, {Measurement()}, {Measurement()}, 12.5, 1.0}};
    CHECK(test::must(readSummary(summaryJson(summary), "summary.json")) == summary);
}

TEST_CASE("only a whole run reads as passed") {
    CHECK(passingSummary().standing() == Standing::Passed);
    const std::vector<std::function<void(Summary&)>> flaws{
        [](Summary& one) { one.cancelled = true; },
        [](Summary& one) { one.jobsToRun = 1; },
        [](Summary& one) { one.exclude = {{"n3", "its port is down"}}; },
        [](Summary& one) { one.unreachable = {{"n4", "connection refused"}}; },
        [](Summary& one) { one.rungs[1].standing = Standing::NotChecked; },
        [](Summary& one) { one.rungs[0].standing = Standing::Skipped; },
    };
    for (const auto& flaw : flaws) {
        Summary summary = passingSummary();
        flaw(summary);
        CHECK(summary.standing() == Standing::NotChecked);
        CHECK_THAT(summary.headline(), HasText("not proven") || HasText("cancelled"));
    }
}

TEST_CASE("a damaged or newer summary is refused with its cause") {
    const std::string text = summaryJson(passingSummary());
    const auto complaint = [](const std::string& damaged) { return readSummary(damaged, "s.json").error().text(); };
    CHECK_THAT(complaint(text.substr(0, 200)), HasText("s.json:") && HasText("cut short"));
    CHECK_THAT(complaint(replaceAll(text, "\"version\": 1", "\"version\": 2")), HasText("version 2"));
    CHECK_THAT(complaint(replaceAll(text, "\"perftest\"", "\"magic\"")), HasText("`rung`"));
    CHECK_THAT(complaint("{}"), HasText("not the summary"));
}

} // namespace weft::verify
