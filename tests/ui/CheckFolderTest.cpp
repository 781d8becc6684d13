#include "Driver.h"
#include "base/Files.h"
#include "ui/widgets/CodeEditor.h"

#include <filesystem>

namespace weft::ui {

TEST_CASE("a folder is checked by its project file, and a finding leads into its file") {
    Driver user;
    const std::string folder = user.folder().path("team");
    const std::string start = "#!/bin/bash\n#SBATCH --nodes=2\n";
    for (const auto& [name, text] : FileTexts::Map{
             {".weft.yaml",
              "cluster: demo:infiniband\nwaivers: [{rule: rdma-disabled, paths: tcp.sh, reason: baseline}]\n"},
             {"README.md", "Jobs\n"},
             {"jobs/env.sh", "export NCCL_IB_RETRY_CNT=20\n"},
             {"jobs/train.sh", start + "source env.sh\nexport NCCL_IB_TIMEOUTT=20\nsrun python train.py\n"},
             {"job.yaml.j2", "NCCL_IB_HCA: {{ hca }}\n"},
             {"tcp.sh", start + "export NCCL_IB_DISABLE=1\nsrun python train.py\n"}}) {
        std::filesystem::create_directories(folder + "/jobs");
        user.folder().write("team/" + name, text);
    }
    user.click("checkCard");
    user.willChooseFile(folder);
    user.trigger("openJobFolder");
    user.settle();
    const auto editor = [&user] { return user.find<CodeEditor>("jobEditor").toPlainText().toStdString(); };
    const auto findings = [&user] { return join(user.rows("findingsList"), "\n"); };
    CHECK(user.words("folderSummary") == "3 judged, 1 not understood, 2 harmless");
    CHECK_THAT(user.words("headline"), HasText("2 errors, 1 warning, 1 note on 4 nodes") && HasText("1 suppressed"));
    CHECK_THAT(findings(), HasText("| jobs/env.sh:1") && HasText("| job.yaml.j2:1") && !HasText(folder));
    CHECK_THAT(editor(), HasText("RETRY_CNT"));
    CHECK(user.rows("folderFiles").size() == 4);

    user.clickCell("findingsList", 1, 0);
    user.settle();
    CHECK_THAT(editor(), HasText("TIMEOUTT"));
    user.photograph("check-folder");
    user.trigger("fixJob");
    user.click("applyFixes");
    user.settle();
    CHECK_THAT(findings(), !HasText("TIMEOUTT") && HasText("RETRY_CNT"));
    user.trigger("saveJob");
    user.settle();
    CHECK_THAT(readFile(folder + "/jobs/train.sh", mebibyte).value(), HasText("NCCL_IB_TIMEOUT=20"));

    user.clickCell("folderFiles", 2, 0);
    user.settle();
    CHECK_THAT(editor(), HasText("{{ hca }}"));
    user.trigger("newJob");
    user.settle();
    CHECK_FALSE(user.shows("folderFiles"));
}

} // namespace weft::ui
