#include "ui/widgets/StepStrip.h"

#include "ui/theme/Icons.h"
#include "ui/widgets/Words.h"

#include <QPainter>
#include <QStyledItemDelegate>

namespace weft::ui {
namespace {

constexpr int stripMarkRole = Qt::UserRole;
constexpr int stripNoteRole = Qt::AccessibleDescriptionRole;

class StripDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override {
        return static_cast<const QListView*>(parent())->gridSize();
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const QPalette& palette = option.palette;
        const QRect& place = option.rect;
        const bool isCurrent = option.state.testFlag(QStyle::State_Selected);
        const auto mark = static_cast<Mark>(index.data(stripMarkRole).toInt());
        const QColor accent = palette.color(QPalette::Link);
        const int side = em() * 3 / 2;
        const QRect sign(place.center().x() - side / 2, place.y() + em() / 2, side, side);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        if (isCurrent && option.state.testFlag(QStyle::State_HasFocus))
            painter->fillRect(place, tint(accent, palette));
        if (isCurrent)
            painter->fillRect(place.x() + em(), place.bottom() - 1, place.width() - 2 * em(), 2, accent);
        const int reach = (place.width() - side - em()) / 2 + 1;
        if (index.row() > 0)
            painter->fillRect(place.x(), sign.center().y(), reach, 2, ruleColour(palette));
        if (index.row() + 1 < index.model()->rowCount())
            painter->fillRect(place.right() + 1 - reach, sign.center().y(), reach, 2, ruleColour(palette));
        if (!iconNameOf(mark).empty()) {
            paintIcon(*painter, iconNameOf(mark), sign, colourOf(mark, palette));
        } else {
            const bool isLit = mark == Mark::None && isCurrent;
            painter->setPen(isLit ? accent : colourOf(Mark::Muted, palette));
            painter->setBrush(isLit ? accent : palette.color(QPalette::Base));
            painter->drawEllipse(sign);
            painter->setPen(isLit ? palette.color(QPalette::Base) : colourOf(Mark::Muted, palette));
            painter->drawText(sign, Qt::AlignCenter, QString::number(index.row() + 1));
        }
        const auto write = [&](int line, int role, Mark tone) {
            painter->setPen(colourOf(tone, palette));
            painter->drawText(
                QRect(place.x(), sign.bottom() + em() / 4 + line * em(), place.width(), em()), Qt::AlignCenter,
                painter->fontMetrics().elidedText(index.data(role).toString(), Qt::ElideMiddle, place.width() - 4));
        };
        painter->setFont(option.font);
        write(1, stripNoteRole, mark >= Mark::Warning ? mark : Mark::Muted);
        painter->setFont(isCurrent ? headingFont(option.font) : option.font);
        write(0, Qt::DisplayRole, Mark::None);
        painter->restore();
    }
};

} // namespace

StepStrip::StepStrip() {
    setItemDelegate(new StripDelegate(this));
    setFlow(LeftToRight);
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setBackgroundRole(QPalette::Window);
    setFixedHeight(em() * 19 / 4);
}

void StepStrip::setEntries(const std::vector<Entry>& entries) {
    const QSignalBlocker quiet(this);
    while (count() > std::ssize(entries))
        delete takeItem(count() - 1);
    for (int place = 0; const Entry& entry : entries) {
        QListWidgetItem* shown = place < count() ? item(place) : new QListWidgetItem(this);
        shown->setText(entry.title);
        shown->setData(stripNoteRole, entry.note);
        shown->setData(stripMarkRole, static_cast<int>(entry.mark));
        shown->setToolTip(toolTipFor(entry.tip));
        ++place;
    }
    spread();
}

void StepStrip::resizeEvent(QResizeEvent* event) {
    QListWidget::resizeEvent(event);
    spread();
}

void StepStrip::spread() {
    if (const QSize wanted((width() - 1) / std::max(count(), 1), height()); wanted != gridSize())
        setGridSize(wanted);
}

} // namespace weft::ui
