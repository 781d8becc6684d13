#include "ui/cluster/RailView.h"

#include "report/ClusterReport.h"
#include "ui/theme/Icons.h"

#include <QFontMetrics>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QStyle>
#include <QStyleOptionViewItem>
#include <QStyledItemDelegate>
#include <QTableView>

#include <numeric>

namespace weft::ui {
namespace {

class RailDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const QPalette& palette = option.palette;
        const auto standing = static_cast<Standing>(index.data(RailModel::StandingRole).toInt());
        const auto fold = static_cast<RailModel::Fold>(index.data(RailModel::FoldRole).toInt());
        const bool isName = index.column() == 0;
        const bool standsOut = !isName && standing >= Standing::Odd;
        const QColor ink = colourOf(isName ? Mark::None : standsOut ? weft::markOf(standing) : Mark::Muted, palette);
        painter->save();
        paintGround(*painter, option, standsOut ? tint(ink, palette) : QColor());

        QRect inner = option.rect.adjusted(em() * 2 / 3, 0, -em() * 2 / 3, 0);
        if (isName && fold == RailModel::Fold::Member)
            inner.setLeft(inner.left() + em());
        const std::string_view glyph =
            !isName ? (standing == Standing::Absent ? "absent" : iconNameOf(weft::markOf(standing)))
            : fold == RailModel::Fold::Folded   ? "collapsed"
            : fold == RailModel::Fold::Unfolded ? "expanded"
                                                : "";
        paintIcon(*painter, glyph, {inner.x(), inner.y(), em(), inner.height()}, ink);
        if (isName || !glyph.empty())
            inner.setLeft(inner.left() + em() * 4 / 3);
        painter->setFont(standsOut ? headingFont(option.font) : option.font);
        painter->setPen(ink);
        painter->drawText(inner, index.data(Qt::TextAlignmentRole).toInt(),
                          painter->fontMetrics().elidedText(index.data().toString(), Qt::ElideRight, inner.width()));
        painter->restore();
    }

private:
    // Selection is an outline, so that a cell keeps its own colour.
    static void paintGround(QPainter& painter, const QStyleOptionViewItem& option, const QColor& fill) {
        const QRect& place = option.rect;
        painter.fillRect(place, option.palette.base());
        painter.fillRect(place.x(), place.bottom(), place.width(), 1, option.palette.alternateBase());
        painter.setRenderHint(QPainter::Antialiasing);
        const bool selected = option.state.testFlag(QStyle::State_Selected);
        const int thickness = option.state.testFlag(QStyle::State_HasFocus) ? 2 : 1;
        painter.setPen(selected || thickness == 2 ? QPen(option.palette.color(QPalette::Link), thickness) : Qt::NoPen);
        painter.setBrush(fill.isValid() ? QBrush(fill) : Qt::NoBrush);
        painter.drawRoundedRect(QRectF(place).adjusted(2.5, 2.5, -2.5, -3.5), 4, 4);
    }
};

} // namespace

RailView::RailView(RailModel& model) : m_model(model) {
    setModel(&model);
    setItemDelegate(new RailDelegate(this));
    verticalHeader()->setDefaultSectionSize(em() * 9 / 4);
    connect(&model, &RailModel::modelReset, this, [this] {
        spanUnreachableRows();
        fitColumns();
    });
    connect(&model, &RailModel::dataChanged, this, &RailView::fitColumns);
    connect(this, &QTableView::clicked, this, [this](const QModelIndex& index) {
        if (index.column() == 0)
            toggleFold(index.row());
    });
}

void RailView::resizeEvent(QResizeEvent* event) {
    QuietTable::resizeEvent(event);
    fitColumns();
}

void RailView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Space && currentIndex().isValid())
        toggleFold(currentIndex().row());
    else
        QuietTable::keyPressEvent(event);
}

void RailView::toggleFold(int line) {
    const int column = currentIndex().column();
    m_model.toggleFold(line);
    setCurrentIndex(m_model.index(line, column));
}

int RailView::widthNeeded(int column) const {
    constexpr int mostMeasured = 50; // odd nodes come first, and the rest repeat
    const QFontMetrics bold(headingFont(font()));
    int width = fontMetrics().horizontalAdvance(m_model.headerData(column, Qt::Horizontal, Qt::DisplayRole).toString());
    for (int line = 0; line < std::min(m_model.rowCount(), mostMeasured); ++line) {
        const QModelIndex cell = m_model.index(line, column);
        const QString text = cell.data().toString();
        if (column == 0)
            width = std::max(width, fontMetrics().horizontalAdvance(text) + em() * 7 / 3);
        else if (static_cast<Standing>(cell.data(RailModel::StandingRole).toInt()) == Standing::Usual)
            width = std::max(width, fontMetrics().horizontalAdvance(text));
        else if (!m_model.line(line).row->unreachable)
            width = std::max(width, bold.horizontalAdvance(text) + em() * 4 / 3);
    }
    return std::min(width + em() * 3 / 2, 16 * em());
}

void RailView::fitColumns() {
    const int rails = m_model.columnCount() - 1;
    if (rails < 1)
        return;
    std::vector<int> widths;
    for (int rail = 1; rail <= rails; ++rail)
        widths.push_back(widthNeeded(rail));
    // Wide enough for why a node did not answer.
    widths.back() += std::max(30 * em() - std::reduce(widths.begin(), widths.end()), 0) *
                     (m_model.survey()->cluster.unreachable.empty() ? 0 : 1);
    const int room = viewport()->width() - std::reduce(widths.begin(), widths.end());
    const int names = std::max(std::min(widthNeeded(0), room), 9 * em());
    setColumnWidth(0, names);
    for (int rail = 1; rail <= rails; ++rail)
        setColumnWidth(rail, widths[static_cast<std::size_t>(rail - 1)] +
                                 std::min(std::max(room - names, 0) / rails, 5 * em()));
}

void RailView::spanUnreachableRows() {
    clearSpans();
    for (int line = 0; line < m_model.rowCount() && m_model.columnCount() > 2; ++line)
        if (m_model.line(line).row->unreachable)
            setSpan(line, 1, 1, m_model.columnCount() - 1);
}

} // namespace weft::ui
