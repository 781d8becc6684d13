#include "verify/Tuning.h"

#include "support/Catch.h"

#include <random>

namespace weft::verify {

TEST_CASE("noise alone is seldom taken for a gain, and a real gain seldom missed") {
    std::mt19937 generator(7);
    std::normal_distribution<double> noise(0, 1);
    const auto adopted = [&](double gain) {
        int count = 0;
        for (int pairTest = 0; pairTest < 2000; ++pairTest) {
            std::vector<double> baseline;
            std::vector<double> changed;
            for (int repeat = 0; repeat < 5; ++repeat) {
                baseline.push_back(100 + noise(generator));
                changed.push_back(100 + gain + noise(generator));
            }
            const Difference difference = differenceOf(baseline, changed);
            count += difference.gain > difference.noise ? 1 : 0;
        }
        return count;
    };
    CHECK(adopted(0) <= 20);
    CHECK(adopted(5) >= 1900);
}

} // namespace weft::verify
