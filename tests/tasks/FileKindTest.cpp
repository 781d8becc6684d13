#include "tasks/FileKind.h"
#include "support/Catch.h"

namespace weft {

TEST_CASE("a file is a plan by its format, not by mentioning one") {
    CHECK(kindOfText("format: weft-plan\nversion: 1\ntarget: env\n") == FileKind::Plan);
    CHECK(kindOfText("#!/bin/bash\ncd ~/weft-plans\nsrun ./train\n") == FileKind::Job);
}

} // namespace weft
