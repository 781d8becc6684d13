#include "Driver.h"

#include "ui/fabric/FabricView.h"

#include <QTest>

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
