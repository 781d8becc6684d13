#include "profile/Profile.h"

#include "base/Shell.h"
#include "base/Words.h"
#include "catalog/Catalog.h"
#include "profile/Plan.h"
#include "profile/ProfileSpec.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

#include <random>

using namespace weft;

TEST_CASE("every built-in setting has a reason, a listed source and a name that something reads") {
    for (const Profile& profile : test::must(allProfiles())) {
        for (const auto* rules : {&profile.spec->settings, &profile.spec->extras}) {
            for (const SettingRule& rule : *rules) {
                INFO(profile.id << " " << rule.name);
                CHECK(rule.reason.ends_with('.'));
                CHECK(profile.spec->sources.contains(rule.source));
                CHECK((!meetsPattern(rule.name, "NCCL_*|RCCL_*|UCX_*") || findVariable(rule.name)));
            }
        }
        for (const QuestionRule& rule : profile.spec->questions)
            CHECK((rule.question.text.ends_with('?') && !rule.question.help.empty()));
    }
}

TEST_CASE("a profile explains itself") {
    const std::string text = profileText(test::must(loadProfile("coreweave-roce")));
    CHECK_THAT(text, HasText("prepend LD_LIBRARY_PATH /opt/hpcx/nccl_spectrum-x_plugin/lib   (when plugin is yes)"));
    CHECK_THAT(text, HasText("Usually `96`"));
    CHECK_THAT(text, HasText("CoreWeave: coreweave/nccl-tests"));
    CHECK_THAT(profileText(test::must(loadProfile("pcie"))), HasText("needed: each node has 2 or more GPUs\n"));
}

TEST_CASE("patterns have alternatives, negation and bounds") {
    CHECK(meetsPattern("", "|tasks"));
    CHECK_FALSE(meetsPattern("pod", "!env|pod"));
    CHECK(meetsPattern("2.21.5", ">=2.21"));
    CHECK(meetsPattern("2.9", "<2.21"));
    CHECK(meetsPattern("100", ">=25"));
    CHECK_FALSE(meetsPattern("", "<8"));
}

TEST_CASE("words and plans come back as they were written") {
    const Names pieces{"a", " ", "'", "\"", "\\", "\n", "\t", "$", "#", ": ", "é", "-", "{", "true"};
    std::mt19937 random(1);
    for (int round = 0; round < 500; ++round) {
        Names words(random() % 4);
        for (std::string& word : words)
            for (auto length = random() % 5; length > 0; --length)
                word += pieces[random() % pieces.size()];
        CHECK(readWords(shellWords(words)) == words);
        const Plan plan{"slurm", "roce", {{"command", shellWords(words)}, {"time", join(words, "")}}};
        CHECK(test::must(readPlan(planText(plan), "plan.yaml")) == plan);
    }
}

TEST_CASE("a file that is no plan is refused with its line") {
    CHECK_THAT(readPlan("target: env\n", "p").error().text(), HasText("p:1: not a plan"));
    CHECK_THAT(readPlan("format: weft-plan\nversion: 1\ntarget: pbs\n", "p").error().text(), HasText("p:3: `pbs`"));
    CHECK_THAT(readPlan("format: weft-plan\nversion: 1\ntarget: env\nanswers: [a]\n", "p").error().text(),
               HasText("p:4:"));
}
