#include "ui/verify/GridView.h"

#include "base/HostRange.h"
#include "report/VerifyText.h"
#include "ui/theme/Icons.h"
#include "ui/widgets/Words.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>

namespace weft::ui {

Mark drawnMarkOf(verify::Standing standing) {
    return standing == verify::Standing::Slow ? Mark::Warning : markOfStanding(standing);
}

// The first column has the names.
class GridView::Model final : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void setGrid(verify::ResultGrid grid) {
        beginResetModel();
        m_grid = std::move(grid);
        endResetModel();
    }
    const verify::ResultGrid& grid() const { return m_grid; }

    const verify::Measurement* testAt(const QModelIndex& index) const {
        return index.column() < 1 ? nullptr
                                  : m_grid.rows[static_cast<std::size_t>(index.row())]
                                        .cells[static_cast<std::size_t>(index.column() - 1)];
    }

    int rowCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(m_grid.rows.size());
    }
    int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(m_grid.columns.size()) + 1;
    }

    QVariant data(const QModelIndex& index, int role) const override {
        if (!index.isValid())
            return {};
        const verify::Measurement* test = testAt(index);
        if (role == Qt::DisplayRole && index.column() == 0)
            return qs(printable(m_grid.rows[static_cast<std::size_t>(index.row())].name));
        if (!test)
            return {};
        switch (role) {
        case Qt::DisplayRole: return qs(test->value ? verify::figureText(*test->value) : wordsFor(test->standing));
        case Qt::AccessibleDescriptionRole: return qs(wordsFor(test->standing));
        case Qt::ToolTipRole:
            return toolTipFor(qs(printable(foldHosts(test->nodes) + ": " +
                                           (test->detail.empty() ? wordsFor(test->standing) : test->detail))));
        default: return {};
        }
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal || role != Qt::DisplayRole || section < 0 || section >= columnCount())
            return {};
        return section == 0 ? qs(m_grid.unit) : qs(printable(m_grid.columns[static_cast<std::size_t>(section - 1)]));
    }

private:
    verify::ResultGrid m_grid;
};

class GridView::Delegate final : public QStyledItemDelegate {
public:
    explicit Delegate(Model* model) : QStyledItemDelegate(model), m_model(model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const QPalette& palette = option.palette;
        const QRect box = option.rect.adjusted(2, 3, -2, -3);
        const verify::Measurement* test = m_model->testAt(index);
        const Mark mark = test ? drawnMarkOf(test->standing) : Mark::None;
        QRect words = box.adjusted(em() / 2, 0, -2, 0);
        painter->fillRect(option.rect, palette.base());
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        if (index.column() > 0)
            paintBar(*painter, box, test, palette);
        if (test && mark != Mark::Good && !iconNameOf(mark).empty()) {
            paintIcon(*painter, iconNameOf(mark), {box.x() + em() / 4, box.center().y() - em() / 2 + 1, em(), em()},
                      colourOf(mark, palette));
            words.adjust(em(), 0, 0, 0);
        }
        painter->setFont(mark >= Mark::Warning ? headingFont(option.font) : option.font);
        painter->setPen(colourOf(Mark::None, palette));
        painter->drawText(words, Qt::AlignVCenter,
                          painter->fontMetrics().elidedText(index.data().toString(), Qt::ElideRight, words.width()));
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->setPen(
                QPen(palette.color(QPalette::Link), option.state.testFlag(QStyle::State_HasFocus) ? 2.5 : 1.5));
            painter->setBrush(Qt::NoBrush);
            painter->drawRoundedRect(box, 4, 4);
        }
        painter->restore();
    }

private:
    void paintBar(QPainter& painter, QRectF box, const verify::Measurement* test, const QPalette& palette) const {
        painter.setPen(Qt::NoPen);
        painter.setBrush(palette.color(QPalette::Window));
        painter.drawRoundedRect(box, 4, 4);
        if (!test || test->standing == verify::Standing::NotChecked)
            return;
        QColor colour = colourOf(drawnMarkOf(test->standing), palette);
        colour.setAlphaF(test->standing == verify::Standing::Passed ? 0.22F : 0.35F);
        if (const double scale = m_model->grid().scale; test->value && scale > 0)
            box.setWidth(box.width() * std::clamp(*test->value / scale, 0.0, 1.0));
        painter.setBrush(colour);
        painter.drawRoundedRect(box, 4, 4);
    }

    const Model* m_model;
};

GridView::GridView() : m_model(new Model(this)) {
    setModel(m_model);
    setItemDelegate(new Delegate(m_model));
    setSelectionMode(SingleSelection);
    setSelectionBehavior(SelectItems);
    verticalHeader()->setDefaultSectionSize(em() * 9 / 4);
    horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    connect(selectionModel(), &QItemSelectionModel::currentChanged, this, &GridView::chosen);
}

// It starts on the worst test of the first row.
void GridView::setGrid(verify::ResultGrid grid) {
    const QSignalBlocker quiet(this);
    m_model->setGrid(std::move(grid));
    fitColumns();
    if (m_model->grid().rows.empty())
        return;
    const auto& cells = m_model->grid().rows.front().cells;
    const auto worst = std::ranges::max_element(
        cells, {}, [](const verify::Measurement* test) { return test ? test->standing : verify::Standing::Skipped; });
    if (worst != cells.end() && *worst)
        setCurrentIndex(m_model->index(0, static_cast<int>(worst - cells.begin()) + 1));
}

std::string GridView::chosenName() const {
    return currentIndex().isValid() ? m_model->grid().rows[static_cast<std::size_t>(currentIndex().row())].name : "";
}

const verify::Measurement* GridView::chosenTest() const { return m_model->testAt(currentIndex()); }

void GridView::resizeEvent(QResizeEvent* event) {
    QuietTable::resizeEvent(event);
    fitColumns();
}

void GridView::fitColumns() {
    const verify::ResultGrid& grid = m_model->grid();
    const auto longest = std::ranges::max_element(grid.rows, {}, [](const auto& row) { return row.name.size(); });
    const int name = longest == grid.rows.end() ? 0 : fontMetrics().horizontalAdvance(qs(longest->name));
    setColumnWidth(0, std::clamp(name + em() * 3 / 2, 5 * em(), 14 * em()));
    const int room = viewport()->width() - columnWidth(0) - em();
    for (int column = 1; column < m_model->columnCount(); ++column)
        setColumnWidth(column, std::max(room / (m_model->columnCount() - 1), em() * 9 / 2));
}

} // namespace weft::ui
