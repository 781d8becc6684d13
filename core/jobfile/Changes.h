#pragma once

#include "base/Files.h"
#include "model/Finding.h"

#include <span>

namespace weft {

// The edits that make all these changes in the job's own files, or none. They have been tried: the edited files
// read back with the changes made, in every Pod template that needs them, and with nothing else changed.
// Deliveries do not depend on each other, so one that cannot be written is left out.
std::vector<Edit> editsFor(const Job& job, const std::vector<Change>& changes);

// How much text may be read again to try edits. It grows with the files, and not with their faults.
class EditBudget {
public:
    explicit EditBudget(std::span<const Job> jobs);

    bool isSpent() const { return m_bytesLeft == 0; }
    bool spend(const FileTexts::Map& texts);

private:
    std::size_t m_bytesLeft = 2 * mebibyte;
};

// Fills Fix::edits in that way. `findings` are of `job`, worst first. Past the budget a fix keeps only its advice.
void writeEdits(const Job& job, std::vector<Finding>& findings, EditBudget& budget);

} // namespace weft
