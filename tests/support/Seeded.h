#pragma once

#include <rapidcheck.h>

#include <iostream>

namespace weft::test {

// Checks a rapidcheck property from a fixed seed, so that a failure can be repeated; prints the case that fails.
template <class Property> bool holds(Property property, int cases = 200) {
    rc::detail::TestParams parameters;
    parameters.seed = 1;
    parameters.maxSuccess = cases;
    const auto result = rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata{}, parameters);
    const bool passed = result.template is<rc::detail::SuccessResult>();
    if (!passed)
        rc::detail::printResultMessage(result, std::cerr);
    return passed;
}

} // namespace weft::test
