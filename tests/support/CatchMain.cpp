#define CATCH_CONFIG_RUNNER
#include "support/Catch.h"
#include "support/Fixtures.h"

int main(int argc, char** argv) {
    constexpr int skippedStatus = 77;
    if (Catch::Session().run(argc, argv) != 0)
        return 1;
    if (!weft::test::anySkipped())
        return 0;
    return std::getenv("CI") ? 1 : skippedStatus;
}
