#pragma once

#include "ui/cluster/RailModel.h"
#include "ui/widgets/TableView.h"

namespace weft::ui {

// Usual cells are quiet text. Odd ones get a tint, a glyph and bold. No size depends on the number of rows.
class RailView : public QuietTable {
public:
    explicit RailView(RailModel& model);

    QModelIndex indexAt(const QPoint& point) const override;
    void scrollTo(const QModelIndex& index, ScrollHint hint = EnsureVisible) override;
    // To the first cell that a what-if changes.
    void scrollToChange();

protected:
    void paintEvent(QPaintEvent* event) override;
    void scrollContentsBy(int across, int down) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void fitColumns() override;

private:
    int widthNeeded(int column) const;
    void spanWideCells();
    void toggleFold(int line);

    RailModel& m_model;
    QWidget* m_corner; // over the titles that have scrolled under the names
};

} // namespace weft::ui
