#pragma once

#include <QSize>
#include <QTabBar>

namespace weft::ui {

// Tabs as plain words, with a line under the current one.
class Tabs : public QTabBar {
public:
    Tabs();

protected:
    QSize tabSizeHint(int index) const override;
    void paintEvent(QPaintEvent* event) override;
};

} // namespace weft::ui
