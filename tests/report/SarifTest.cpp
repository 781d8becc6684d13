#include "report/Sarif.h"
#include "base/Json.h"
#include "support/Catch.h"

using namespace weft;

TEST_CASE("SARIF holds each finding with its rule, place and fix, and says what was not checked") {
    const Span where{.file = "my job.sh", .line = 3, .column = 8, .offset = 20, .length = 6};
    const Verdict verdict{.findings = {{.rule = "hca-no-match",
                                        .severity = Severity::Error,
                                        .message = "none",
                                        .where = where,
                                        .nodes = {"gpu1", "gpu2"},
                                        .fix = Fix{.text = "name them", .edits = {{where, "mlx5"}}}},
                                       {.rule = "memlock-low", .message = "low"}},
                          .suppressed = {{.rule = "hca-no-match", .message = "known"}},
                          .unchecked = {{.rule = "mtu-mismatch", .reason = "no cluster"}}};
    const Json run = Json::parse(sarifText(verdict, {.firstFile = "/jobs/a.sh"})).at("runs").at(0);
    const auto at = [&](const std::string& path) { return run.at(Json::json_pointer(path)); };
    CHECK(at("/tool/driver/rules").size() == 2);
    CHECK(at("/tool/driver/rules/0").contains("shortDescription"));
    CHECK(at("/results/0/level") == "error");
    CHECK(at("/results/0/message/text") == "none (on gpu[1-2])\nFix: name them");
    CHECK(at("/results/0/locations/0/physicalLocation/artifactLocation/uri") == "my%20job.sh");
    CHECK(at("/results/0/locations/0/physicalLocation/region/startLine") == 3);
    CHECK(at("/results/0/fixes/0/artifactChanges/0/replacements/0/deletedRegion/byteOffset") == 20);
    CHECK(at("/results/1/locations/0/physicalLocation/artifactLocation/uri") == "file:///jobs/a.sh");
    CHECK(at("/results/2/ruleIndex") == 0);
    CHECK(at("/results/2/suppressions/0/kind") == "inSource");
    CHECK(at("/invocations/0/toolExecutionNotifications/0/message/text") == "mtu-mismatch was not checked: no cluster");
}
