#include "Driver.h"
#include "ui/cluster/RailModel.h"
#include "ui/node/TopologyView.h"
#include "ui/whatif/WhatIfBar.h"

#include <QCheckBox>
#include <QLineEdit>
#include <QTableView>
#include <QTextEdit>

namespace weft::ui {
namespace {

Mark changeOnBox(Driver& user, int gpu, const char* nic) {
    const TopologyLayout& picture = user.find<TopologyView>("topology").picture();
    return picture.boxes.at(static_cast<std::size_t>(nic ? picture.boxOfNic(nic) : picture.boxOfGpu(gpu))).item.change;
}

} // namespace

TEST_CASE("a port taken down is marked on the matrix and the picture, and the snapshot stays") {
    Driver user("demo:dgx-roce");
    user.showRails();
    user.find<QCheckBox>("byRack").setChecked(false);
    const Names seen = user.rows("railMatrix");
    const AssessmentPtr assessment = user.session().assessment();
    user.clickCell("railMatrix", 0, 3);
    user.press(qs("Ctrl+D"));
    CHECK(user.find<QLineEdit>("whatIfPorts").text() == u"dgx01:mlx5_4");
    REQUIRE(user.rows("railMatrix").size() == 2);
    CHECK_THAT(user.rows("railMatrix").front(), HasText("dgx01 | GID 3 | GID 3 | down | GID 3"));
    CHECK_THAT(user.words("headline"), HasText("1 of 4 nodes"));
    CHECK_THAT(join(user.rows("findingsList"), "\n"), HasText("mlx5_4") && HasText("not active"));
    user.photograph("what-if-port");

    user.turnTo("node");
    CHECK(changeOnBox(user, -1, "mlx5_4") == Mark::Error);
    CHECK(changeOnBox(user, 2, nullptr) == Mark::Note);
    CHECK(changeOnBox(user, 1, nullptr) == Mark::None);
    CHECK(user.rows("nodeChanges").size() == 2);
    user.photograph("what-if-node");
    user.click("togglePortButton");
    user.settle();
    CHECK(user.rows("nodeChanges").empty());

    user.click("closeWhatIf");
    user.turnTo("cluster");
    CHECK(user.rows("railMatrix") == seen);
    CHECK(user.session().assessment() == assessment);
    CHECK_FALSE(user.session().isUnsaved());
}

TEST_CASE("a variable or a version shows what NCCL would choose instead") {
    Driver user("demo:dgx-roce");
    user.showRails();
    user.click("whatIfButton");
    user.settle();
    CHECK_THAT(user.words("headline"), HasText("Nothing"));
    user.photograph("what-if-empty");
    user.choose("whatIfNccl", qs("2.18"));
    CHECK_THAT(user.words("headline"), HasText("GID 0 (not routable) instead of GID 3"));
    user.photograph("what-if-version");
    user.find<QLineEdit>("whatIfVariables").setText(qs("NCCL_IB_GID_INDEX=3 unset NCCL_IB_HCA"));
    user.settle();
    CHECK_THAT(user.rows("railMatrix").back(), HasText("GID 3 | 2 used | RDMA"));
    user.type("whatIfPorts", qs("dgx01:nothing"));
    user.settle();
    CHECK_THAT(user.words("whatIfProblem"), HasText("`nothing`") && HasText("last answer"));
    user.photograph("what-if-problem");
    user.press(Qt::Key_Escape);
    CHECK_FALSE(user.shows("whatIfBar"));
    CHECK_THAT(user.rows("railMatrix").back(), HasText("400 Gb/s"));
}

TEST_CASE("a variable or a version of UCX gets a column of its own") {
    Driver user("demo:infiniband");
    user.showRails();
    user.click("whatIfButton");
    user.choose("whatIfBase", qs("None"));
    user.type("whatIfVariables", qs("UCX_NET_DEVICES=mlx5_0"));
    user.settle();
    CHECK_THAT(user.words("headline"), HasText("UCX: RDMA (1 port"));
    user.choose("whatIfUcx", qs("1.20"));
    CHECK_THAT(user.words("headline"), HasText("UCX: cannot connect instead of RDMA"));
    CHECK_THAT(user.rows("railMatrix").back(), HasText("cannot connect"));
    user.photograph("what-if-ucx");
}

TEST_CASE("a change that is about no rail is marked in sight, and its reason is given once") {
    Driver user("demo:dgx-roce");
    user.trigger("whatIf");
    user.find<QCheckBox>("byRack").setChecked(false);
    user.find<QLineEdit>("whatIfVariables").setText(qs("NCCL_P2P_DISABLE=1"));
    user.settle();
    user.photograph("what-if-no-rail");
    const auto& matrix = user.find<QTableView>("railMatrix");
    const QModelIndex last = matrix.model()->index(0, matrix.model()->columnCount() - 1);
    CHECK(last.data().toString() == u"shared memory");
    CHECK(last.data(RailModel::WasRole).toString() == u"NVLink");
    CHECK(matrix.viewport()->rect().contains(matrix.visualRect(last).adjusted(0, 0, -2, 0)));
    CHECK(user.find<QTextEdit>("drawerWhy").toPlainText().count(qs("turns peer-to-peer off")) == 1);
}

TEST_CASE("supposed variables go into the plan") {
    Driver user("demo:dgx-roce");
    user.trigger("whatIf");
    CHECK_FALSE(user.find("addToPlan").isEnabled());
    for (const char* typed : {"NCCL_P2P_DISABLE=0", "NCCL_P2P_DISABLE=1 unset NCCL_IB_TC"}) {
        user.find<QLineEdit>("whatIfVariables").setText(qs(typed));
        user.click("addToPlan");
        user.settle();
    }
    CHECK(user.find<QLineEdit>("whatIfVariables").text() == u"unset NCCL_IB_TC");
    Names values;
    for (const Setting& setting : user.session().job(JobSource::Plan)->settings)
        if (setting.name == "NCCL_P2P_DISABLE")
            values.push_back(*setting.value);
    CHECK(values == Names{"1"});
}

TEST_CASE("on many nodes the choices come first, and the findings follow under a busy mark") {
    Cluster many = test::demo("dgx-roce");
    many.nodes.resize(130, many.nodes.front());
    for (std::size_t i = 0; i < many.nodes.size(); ++i)
        many.nodes[i].hostname = many.nodes[i].name = "n" + std::to_string(i);
    Driver user(nullptr, Driver::Models::Unwatched);
    user.session().borrow([many] { return many; });
    user.settle();
    user.trigger("whatIf");
    const auto* bar = user.window().workspace().findChild<WhatIfBar*>();
    bool choicesCameFirst = false;
    QObject::connect(
        bar, &WhatIfBar::changed, bar,
        [&] { choicesCameFirst = hasText(user.words("headline"), "1 of 130 nodes") && !bar->supposed()->verdict; },
        Qt::SingleShotConnection);
    user.find<QLineEdit>("whatIfPorts").setText(qs("n7:mlx5_4"));
    user.waitUntil([bar] { return !bar->isBehind(); });
    CHECK(choicesCameFirst);
    CHECK(user.shows("whatIfBusy") == !bar->supposed()->verdict);
    user.photograph("what-if-busy");
    user.settle();
    CHECK_FALSE(user.shows("whatIfBusy"));
    CHECK_THAT(join(user.rows("findingsList"), "\n"), HasText("mlx5_4") && HasText("not active"));
}

TEST_CASE("a rail that is down everywhere is still a rail") {
    Driver user("demo:dgx-roce");
    user.press(qs("Ctrl+I"));
    user.type("whatIfPorts", qs("all:mlx5_0"));
    user.settle();
    CHECK_THAT(user.rows("railMatrix").back(), HasText("| down | GID 3"));
    CHECK_THAT(user.rows("findingsList").front(), HasText("mlx5_0"));
    user.open("demo:pcie");
    user.settle();
    CHECK_FALSE(user.shows("whatIfBar"));
}

} // namespace weft::ui
