#include "Driver.h"

#include "tasks/Verify.h"
#include "ui/fabric/FabricView.h"

#include <QApplication>
#include <QClipboard>
#include <QTest>
#include <fmt/format.h>

namespace weft::ui {
namespace {

void clickHostInFabric(Driver& user, const char* name, Qt::KeyboardModifiers modifiers = {}) {
    auto& view = user.find<FabricView>("fabricPicture");
    const std::size_t host = user.session().assessment()->wiring.hostByName.at(name);
    const auto box = std::ranges::find_if(view.picture().boxes, [host](const FabricBox& one) {
        return one.kind == FabricBox::Kind::Host && one.stands == host;
    });
    REQUIRE(box != view.picture().boxes.end());
    QTest::mouseClick(&view, Qt::LeftButton, modifiers, view.centreOf(*box));
    user.settle();
}

std::ptrdiff_t linesInFabric(Driver& user, FabricLine::Kind kind) {
    return std::ranges::count(user.find<FabricView>("fabricPicture").picture().lines, kind, &FabricLine::kind);
}

void pasteOnFabricPage(Driver& user, const std::string& text) {
    user.turnTo("fabric");
    QApplication::clipboard()->setText(qs(text));
    user.trigger("paste");
    user.waitUntil([&user] { return user.find("import").isEnabled(); });
    user.click("import");
    user.settle();
    user.turnTo("fabric");
}

} // namespace

TEST_CASE("the Fabric page shows each fault with its right place, and lights what is chosen") {
    Driver user("demo:superpod");
    user.turnTo("fabric");
    CHECK(user.rows("cableFaults").size() == user.session().assessment()->wiring.faults.size());
    CHECK_THAT(join(user.rows("fabricCables"), "\n"), HasText("belongs in leaf-"));
    CHECK(linesInFabric(user, FabricLine::Kind::Belongs) > 0);
    CHECK(linesInFabric(user, FabricLine::Kind::Lit) == 0);
    user.photograph("fabric");

    clickHostInFabric(user, "gpu01");
    CHECK(user.session().node() == "gpu01");
    CHECK(linesInFabric(user, FabricLine::Kind::Lit) == 8);
    clickHostInFabric(user, "gpu12", Qt::ShiftModifier);
    CHECK(user.words("fabricChoice") == "gpu01 to gpu12");
    CHECK_THAT(user.words("fabricChoiceText"), HasText("3 switches apart on 8 rails"));
    user.choose("fabricRail", qs("mlx5_0"));
    CHECK(linesInFabric(user, FabricLine::Kind::Lit) == 2 + 2 * 4);
    user.photograph("fabric-path");
    user.type("pathTo", qs("nobody"));
    CHECK_THAT(user.words("pathProblem"), HasText("No cable of nobody"));

    const std::string path = user.folder().path("topology.conf");
    user.willChooseFile(path);
    user.trigger("saveSlurmTree");
    CHECK_THAT(test::fileText(path), HasText("SwitchName=unit2 Nodes=gpu[09-16]\n"));
    user.click("cablesInRepair");
    CHECK(user.shows("workList"));
}

TEST_CASE("a pasted scan is drawn, and held to a cabling plan that is loaded or pasted") {
    const std::string tool = GENERATE("ibnetdiscover", "iblinkinfo");
    Driver user;
    pasteOnFabricPage(user, test::fileText(test::dataPath("../fuzz/seeds") / ("scan-" + tool + ".txt")));
    CHECK(user.words("headline") == "No fault in the cabling.");
    CHECK_THAT(user.words("headlineDetail"), HasText("3 nodes in 1 unit, 2 leaves"));

    const std::string plan = "Host;Port;Switch;Port\r\ngpu01;mlx5_0;leaf-1-0;9\r\ngpu77;mlx5_0;leaf-7-0;1\r\n";
    if (tool == "iblinkinfo") {
        pasteOnFabricPage(user, plan);
    } else {
        user.folder().write("plan.csv", plan);
        user.willChooseFile(user.folder().path("plan.csv"));
        user.trigger("loadCablingPlan");
        user.waitUntil([&user] { return user.find("import").isEnabled(); });
        user.photograph("fabric-plan-dialog");
        user.click("import");
        user.settle();
    }
    CHECK_THAT(user.words("headlineDetail"), HasText("Held to a plan of 2 cables, 1 of them"));
    CHECK_THAT(join(user.rows("fabricCables"), "\n"), HasText("belongs in leaf-1-0 port 9"));
    user.photograph("fabric-plan");
}

TEST_CASE("pasted LLDP neighbours show swapped cables") {
    std::string text;
    for (int node = 1; node <= 4; ++node) {
        text += fmt::format("ops@gpu{}:~$ lldpctl -f keyvalue\n", node);
        for (int rail = 0; rail < 4; ++rail)
            text += fmt::format("lldp.ens{0}.chassis.name=leaf-{1}\nlldp.ens{0}.port.ifname=swp{2}\n", rail,
                                node == 3 && rail < 2 ? 1 - rail : rail, node);
    }
    Driver user;
    pasteOnFabricPage(user, text);
    CHECK(user.rows("cableFaults") == Names{"warning | Swapped cables | gpu3"});
}

TEST_CASE("what verify measured lies over the links") {
    using verify::Standing;
    Driver user("demo:superpod");
    const verify::Measurement slow{{"gpu25", "gpu26"}, "mlx5_0", false, Standing::Slow, 96, 400};
    const verify::Summary run{.startedAt = "2099-01-01T00:00:00Z",
                              .nodes = slow.nodes,
                              .rungs = {{verify::Rung::Perftest, Standing::Slow, "1 test", {}, {slow}}}};
    user.session().revise([&run](HeldCluster held) { return withRun(std::move(held), {run, "run"}); });
    user.settle();
    user.turnTo("fabric");
    const auto figures = [&user] {
        return std::ranges::count(user.find<FabricView>("fabricPicture").picture().boxes, "96", &FabricBox::label);
    };
    CHECK(figures() == 1);
    user.photograph("fabric-measured");
    user.click("showMeasured");
    CHECK(figures() == 0);
}

TEST_CASE("without switches the Fabric page draws nothing, and NVLink domains still give Slurm's blocks") {
    Driver user("demo:nvl72");
    user.turnTo("fabric");
    CHECK_FALSE(user.shows("fabricPicture"));
    user.photograph("fabric-unseen");
    const std::string path = user.folder().path("topology.conf");
    user.willChooseFile(path);
    user.trigger("saveSlurmBlocks");
    CHECK_THAT(test::fileText(path), HasText("BlockSizes=18\n"));
}

} // namespace weft::ui
