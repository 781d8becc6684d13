#pragma once

#include "ui/theme/Theme.h"

#include <QListWidget>

namespace weft::ui {

// Steps along a line, of which one is chosen. One whose mark has no shape shows its number.
class StepStrip : public QListWidget {
public:
    struct Entry {
        QString title;
        QString note; // a word or two
        Mark mark = Mark::None;
        QString tip;
    };

    StepStrip();
    // The chosen place stays, as long as there is one.
    void setEntries(const std::vector<Entry>& entries);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void spread();
};

} // namespace weft::ui
