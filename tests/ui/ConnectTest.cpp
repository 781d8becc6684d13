#include "Driver.h"
#include "ui/connect/ConnectDialog.h"

#include <QLineEdit>
#include <QListWidget>
#include <QSettings>
#include <QTabBar>

namespace weft::ui {
namespace {

void giveHomeFile(Driver& user, const std::string& name, std::string_view text) {
    std::filesystem::create_directories(std::filesystem::path(user.folder().path("home/" + name)).parent_path());
    user.folder().write("home/" + name, text);
}

std::string typedIn(Driver& user, const char* field) { return user.find<QLineEdit>(field).text().toStdString(); }

} // namespace

TEST_CASE("Home and Connect offer what the user's own files name") {
    qunsetenv("KUBECONFIG");
    Driver user;
    CHECK_FALSE(user.shows("foundLine"));
    giveHomeFile(
        user, ".ssh/config",
        "Host gpu01 gpu02 gpu03 gpu04\n ProxyJump gate\nHost gate\nHost dgx1 dgx2\nHost desk\nHost *\n User me\n");
    giveHomeFile(user, ".kube/config",
                 "current-context: prod\ncontexts:\n- {name: prod, context: {namespace: train}}\n");
    user.restart();
    user.photograph("home-found");
    CHECK(user.shows("moreFound"));
    user.click("found:gpu[01-04]");
    user.settle();
    CHECK(typedIn(user, "hosts") == "gpu[01-04]");
    CHECK_THAT(user.words("connectStatus"), HasText("-o @gpu"));
    user.photograph("connect-found");

    REQUIRE(user.find<QListWidget>("found").item(2)->text() == u"prod");
    user.type("user", qs("typed"));
    user.find("found").setFocus(Qt::TabFocusReason);
    CHECK(typedIn(user, "user") == "typed");
    user.clickCell("found", 2, 0);
    CHECK(user.words("connectStatus") ==
          "The same as `weft probe --via kubectl --context prod --namespace train -o @prod`");
    user.photograph("connect-found-kube");
}

TEST_CASE("the fields that version 1 remembered still open, and are offered to no cluster as its own") {
    Driver user;
    for (const auto& [key, value] :
         ConnectFields{{"way", "1"}, {"partition", "big"}, {"login", "head"}, {"user", "old"}})
        QSettings().setValue(qs("connect/" + key), qs(value));
    user.trigger("connect");
    CHECK_THAT(user.words("connectStatus"), HasText("--via slurm --login head -l old --partition big"));
    user.click("cancel");

    Cluster real = test::demo("dgx-roce");
    real.synthetic = false;
    user.session().adopt([real] { return real; });
    user.settle();
    user.trigger("probeAgain");
    CHECK(user.words("connectStatus") == "The same as `weft probe 'dgx[01-04]'`");
    user.clickCell("found", user.find<QListWidget>("found").count() - 1, 0);
    CHECK(typedIn(user, "user") == "old");
}

TEST_CASE("a fault on this side is marked on the first hop, and the form stays") {
    Driver user;
    user.trigger("connect");
    user.type("hosts", qs("gpu[01-02]"));
    user.type("clusterName", qs("mine"));
    user.click("more");
    user.type("key", qs(user.folder().path("missing")));
    user.click("start");
    user.settle();
    CHECK(user.find("brokenPath").accessibleName() == u"[you] > gpu01");
    CHECK_THAT(user.words("brokenCause"), HasText("missing"));
    CHECK(typedIn(user, "hosts") == "gpu[01-02]");
    CHECK(typedIn(user, "clusterName") == "mine");
    CHECK(SavedCluster::all().empty());
    CHECK_FALSE(QSettings().childGroups().contains(qs("connect")));
}

TEST_CASE("every option of a way comes back from the dialog's fields") {
    const NodeAccess way{.via = Via::Slurm,
                         .hosts = {"n1", "n2"},
                         .login = "head",
                         .ssh = {SshClient::Openssh, "/config", "me", {"/first", "/second"}, "gate"},
                         .slurm = {"bill", "gpu", "3", "41", "image", 2, 8, {"--qos=high"}},
                         .fanout = 4,
                         .timeout = std::chrono::seconds(9),
                         .sudo = true,
                         .scansFabric = true};
    Driver user;
    CHECK(ConnectDialog(nullptr, {.access = way}).form()->access == way);
}

} // namespace weft::ui
