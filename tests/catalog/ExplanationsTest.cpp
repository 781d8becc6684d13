#include "catalog/Explanations.h"
#include "base/Embedded.h"
#include "catalog/Catalog.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

#include <regex>

using namespace weft;

namespace {

Names namesMatching(const std::string& text, const char* pattern) {
    const std::regex name(pattern);
    Names names;
    for (auto match = std::sregex_iterator(text.begin(), text.end(), name); match != std::sregex_iterator(); ++match)
        names.push_back((*match)[1]);
    return names;
}

std::string unexplained(Names names) {
    std::erase_if(names, [](const std::string& name) { return findVariableText(name); });
    sortUnique(names);
    return join(names, " ");
}

} // namespace

TEST_CASE("every variable in NCCL's manual has an explanation") {
    Names documented;
    for (const Variable& variable : catalog())
        if (variable.documented && variable.library == "NCCL")
            documented.push_back(variable.name);
    REQUIRE(documented.size() > 100);
    CHECK(unexplained(documented).empty());
}

TEST_CASE("every variable in the vendors' guides has an explanation") {
    const auto guides = test::sharedPath("seeds");
    if (!guides)
        return;
    for (const auto& file : std::filesystem::directory_iterator(*guides)) {
        const Names names =
            namesMatching(test::fileText(file), R"(\b((?:[NR]CCL|MSCCLPP|UCX|FI|I_MPI|SHARP|LD)_\w*[A-Z])\b)");
        CHECK(!names.empty());
        CHECK_THAT(unexplained(names), Catch::Matchers::Equals(""));
    }
}

TEST_CASE("every variable that a profile sets has an explanation") {
    Names names;
    for (const EmbeddedFile& file : embeddedUnder("profiles/"))
        for (const std::string& name :
             namesMatching(std::string(file.text), R"(\b(?:set|unset|prepend): ([A-Z]{2}\w+))"))
            names.push_back(name);
    REQUIRE(contains(names, "NCCL_IB_HCA"));
    CHECK_THAT(unexplained(names), Catch::Matchers::Equals(""));
}

TEST_CASE("each explanation is whole, and names only variables that exist") {
    const Names misspellings{"NCCL_MAX_CHANNELS", "NCCL_NVLS_DISABLE"};
    for (const VariableText& text : variableTexts()) {
        INFO(text.name);
        CHECK((text.does.ends_with('.') && text.when.ends_with('.')));
        CHECK(text.reader.empty() == (findVariable(text.name) != nullptr));
        for (const std::string& name : namesMatching(text.does + text.when + text.traps, R"(\b((?:NCCL|UCX)_\w+))"))
            CHECK((findVariable(name) || findVariableText(name) || contains(misspellings, name)));
    }
}
