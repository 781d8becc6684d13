#include "Driver.h"

#include "catalog/Families.h"
#include "snapshot/Snapshot.h"

#include <QPlainTextEdit>
#include <QRadioButton>

namespace weft::ui {

TEST_CASE("where the nodes do not show the fabric, the window asks, and exports once it is told") {
    Driver user;
    Cluster cluster = test::demo("infiniband");
    for (Node& node : cluster.nodes) {
        node.hcas.reset();
        node.pci.reset();
    }
    const std::string path = user.folder().path("cluster.json");
    test::must(saveCluster(cluster, path));
    user.drop({path});
    user.click("planJob");
    user.settle();
    CHECK(user.find<QPlainTextEdit>("exportText").toPlainText().isEmpty());
    CHECK_FALSE(user.find<QRadioButton>("profile-infiniband").isChecked());
    CHECK_FALSE(user.session().plan());
    user.photograph("plan-question");
    user.click("profile-infiniband");
    user.settle();
    CHECK_THAT(user.find<QPlainTextEdit>("exportText").toPlainText().toStdString(), HasText("NCCL_NET=IB"));
    user.trigger("newPlan");
    user.settle();
    CHECK_FALSE(user.find<QRadioButton>("profile-infiniband").isChecked());
}

TEST_CASE("the selected node is saved as the standard, unless it is broken") {
    Driver user("demo:dgx-faults");
    const QByteArray configHome = qgetenv("XDG_CONFIG_HOME");
    qputenv("XDG_CONFIG_HOME", QByteArray::fromStdString(user.folder().path("site")));
    user.session().select("dgx03");
    user.trigger("saveStandard");
    user.type("standardName", qs("hall-b"));
    user.click("saveAsStandard");
    CHECK_THAT(user.words("standardProblem"), HasText("is not active"));
    user.photograph("standard-refused");
    user.click("cancel");

    user.session().select("dgx01");
    user.trigger("saveStandard");
    user.type("standardName", qs("hall-b"));
    user.click("saveAsStandard");
    user.waitUntil([&user] { return user.session().assessment()->fabric.nodes[0].family->id == "hall-b"; });
    CHECK_FALSE(user.session().isUnsaved());
    qputenv("XDG_CONFIG_HOME", configHome);
    test::must(loadSiteFamilies());
}

} // namespace weft::ui
