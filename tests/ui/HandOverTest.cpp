#include "Driver.h"

#include "snapshot/Snapshot.h"
#include "support/TestOutputs.h"

#include <QCheckBox>

namespace weft::ui {

TEST_CASE("the report is exported with the measurements in hand, and redacted when asked") {
    Driver user("demo:dgx-faults");
    const std::string results = user.folder().write("run.out", test::allReduceOutput({{"dgx01", "dgx02"}, 8, 3}));
    user.session().setResults({qs(results)});
    user.trigger("exportReport");
    user.find<QCheckBox>("redact").setChecked(true);
    user.photograph("report-dialog");
    const std::string path = user.folder().path("report.html");
    user.willChooseFile(path);
    user.click("export");
    user.waitUntil([&path] { return std::filesystem::exists(path); });
    const std::string page = test::fileText(path);
    CHECK(hasText(page, "hca-port-down"));
    CHECK(hasText(page, "bandwidth-tcp-speed"));
    CHECK(hasText(page, "node03"));
    CHECK(!hasText(page, "dgx0"));
}

TEST_CASE("the results that were open before a cluster are not in its report unasked") {
    Driver user(GENERATE(as<const char*>(), "demo:dgx-faults", nullptr));
    user.session().setResults({qs(user.folder().write("run.out", test::allReduceOutput({{"dgx01", "dgx02"}, 8, 3})))});
    user.open("demo:roce");
    user.trigger("exportReport");
    CHECK_FALSE(user.find<QCheckBox>("measurements").isChecked());
    user.click("cancel");
}

TEST_CASE("a redacted snapshot is a copy, and the open one keeps its names") {
    Driver user("demo:roce");
    const std::string path = user.folder().path("public.json");
    user.willChooseFile(path);
    user.trigger("saveRedacted");
    user.waitUntil([&path] { return std::filesystem::exists(path); });
    CHECK(test::must(loadCluster(path)).nodes.at(0).name == "node01");
    CHECK(user.session().assessment()->cluster.nodes.at(0).name == "gpu01");
}

} // namespace weft::ui
