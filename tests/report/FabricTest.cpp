#include "report/FabricLayout.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

#include <fmt/format.h>

namespace weft {
namespace {

// Units of 32 hosts on 8 rails, under 32 spines. In each unit of `narrow`, one uplink has a single lane.
AssessmentPtr scannedUnits(int units, const std::set<int>& narrow) {
    std::map<std::string, std::vector<SwitchPort>> ports;
    for (int unit = 0; unit < units; ++unit) {
        for (int rail = 0; rail < 8; ++rail) {
            const std::string leaf = fmt::format("leaf-{}-{}", unit + 1, rail);
            for (int i = 0; i < 32; ++i) {
                const std::string spine = fmt::format("spine-{}", i + 1);
                const std::string up = std::to_string(33 + i);
                const std::string down = std::to_string(unit * 8 + rail + 1);
                const int lanes = narrow.contains(unit) && rail == 2 && i == 5 ? 1 : 4;
                ports[leaf].push_back({.name = std::to_string(i + 1),
                                       .host = fmt::format("n{:04}", unit * 32 + i),
                                       .device = fmt::format("mlx5_{}", rail),
                                       .lanes = 4,
                                       .speed = "NDR"});
                ports[leaf].push_back({.name = up, .toSwitch = spine, .farPort = down, .lanes = lanes, .speed = "NDR"});
                ports[spine].push_back({.name = down, .toSwitch = leaf, .farPort = up, .lanes = lanes, .speed = "NDR"});
            }
        }
    }
    std::vector<Switch> switches;
    for (auto& [name, own] : ports)
        switches.push_back({.name = name, .linkLayer = LinkLayer::InfiniBand, .ports = std::move(own)});
    Cluster cluster;
    cluster.switches = std::move(switches);
    return assess(std::move(cluster));
}

std::ptrdiff_t boxesOfKind(const FabricLayout& layout, FabricBox::Kind kind) {
    return std::ranges::count(layout.boxes, kind, &FabricBox::kind);
}

// All is inside the picture, and a click in the middle of a part finds that part.
bool isTidy(const FabricLayout& layout) {
    return std::ranges::all_of(layout.boxes, [&layout](const FabricBox& box) {
        const Rectangle& at = box.place;
        return at.x >= 0 && at.y >= 0 && at.right() <= layout.width && at.bottom() <= layout.height &&
               (!box.stands || layout.boxAt(at.x + at.width / 2, at.y + at.height / 2) == &box);
    });
}

} // namespace

TEST_CASE("a thousand nodes fold to one screen, but for the units that have a fault or are chosen") {
    const AssessmentPtr assessment = scannedUnits(32, {4, 20});
    const FabricMap map = mapFabric(*assessment, {});
    REQUIRE(map.faults.size() == 2);
    const FabricLayout whole = layOutFabric(map, {}, 900);
    CHECK(whole.height < 500);
    CHECK(boxesOfKind(whole, FabricBox::Kind::Host) == 2 * 32);
    CHECK(boxesOfKind(whole, FabricBox::Kind::Unit) == 30);
    Names ends;
    for (const FabricLine& line : whole.lines)
        for (const std::size_t box : {line.upper, line.lower})
            ends.push_back(map.wiring.switches[whole.boxes[box].stands.value()].name());
    CHECK(ends == Names{"spine-6", "leaf-5-2", "spine-6", "leaf-21-2"});

    for (const int width : {480, 700, 900, 1600}) {
        CAPTURE(width);
        const FabricLayout chosen = layOutFabric(map, {.hosts = {0, 1023}}, width);
        CHECK(isTidy(chosen));
        CHECK(std::ranges::count(chosen.boxes, true, &FabricBox::isChosen) == 2);
    }
}

TEST_CASE("a fault in a folded unit is still marked") {
    const AssessmentPtr assessment = scannedUnits(8, {0, 1, 2, 3, 4, 5, 6, 7});
    const FabricLayout layout = layOutFabric(mapFabric(*assessment, {}), {}, 480);
    CHECK(boxesOfKind(layout, FabricBox::Kind::Unit) > 0);
    for (const FabricBox& box : layout.boxes)
        CHECK((box.kind != FabricBox::Kind::Unit || box.mark >= Table::Mark::Warning));
}

TEST_CASE("a lab's fabric shows its cables and none of their faults") {
    const AssessmentPtr assessment = assessWithoutRules(test::demo("superpod"));
    const FabricMap map = mapFabric(*assessment, {});
    const FabricLayout layout = layOutFabric(map, {});
    CHECK((map.faults.empty() && layout.lines.empty()));
    CHECK(std::ranges::count(map.switchMarks, Table::Mark::None) == std::ssize(map.switchMarks));
    CHECK(layOutFabric(map, {.hosts = {2}}).lines.size() == 8);
}

} // namespace weft
