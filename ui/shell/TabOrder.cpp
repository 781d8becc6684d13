#include "ui/shell/TabOrder.h"

#include <QButtonGroup>
#include <QLayout>
#include <QRadioButton>
#include <QSplitter>
#include <QWidget>

namespace weft::ui {
namespace {

void addLaidOut(const QLayout& layout, QWidgetList& parts) {
    for (int i = 0; i < layout.count(); ++i) {
        if (QWidget* widget = layout.itemAt(i)->widget())
            parts.append(widget);
        else if (const QLayout* inner = layout.itemAt(i)->layout())
            addLaidOut(*inner, parts);
    }
}

QWidgetList partsOf(const QWidget& widget) {
    QWidgetList parts;
    if (const auto* split = qobject_cast<const QSplitter*>(&widget))
        for (int i = 0; i < split->count(); ++i)
            parts.append(split->widget(i));
    else if (widget.layout())
        addLaidOut(*widget.layout(), parts);
    for (QWidget* child : widget.findChildren<QWidget*>(Qt::FindDirectChildrenOnly))
        if (!child->isWindow() && !parts.contains(child))
            parts.append(child);
    return parts;
}

// The widget in focus is a stop too, so that the focus goes on from there: a label that was clicked, or a button that
// is just being hidden or disabled.
void addTabStops(QWidget& widget, const QWidget* focus, QWidgetList& stops) {
    if ((!widget.isVisible() || !widget.isEnabled()) && !widget.isAncestorOf(focus))
        return;
    // Of a group, only the chosen one is a stop; the arrows reach the others.
    if (const auto* radio = qobject_cast<QRadioButton*>(&widget);
        radio && radio != focus && !radio->isChecked() && radio->group() && radio->group()->checkedButton())
        return;
    if (&widget == focus || (widget.isVisible() && widget.isEnabled() && (widget.focusPolicy() & Qt::TabFocus) != 0 &&
                             !widget.focusProxy()))
        return stops.append(&widget);
    for (QWidget* part : partsOf(widget))
        addTabStops(*part, focus, stops);
}

} // namespace

bool moveFocusInLayoutOrder(QWidget& window, bool forward) {
    QWidgetList stops;
    for (QWidget* part : partsOf(window))
        addTabStops(*part, window.focusWidget(), stops);
    if (stops.isEmpty())
        return false;
    const qsizetype current = stops.indexOf(window.focusWidget());
    const qsizetype next = forward ? current + 1 : std::max<qsizetype>(current, 0) + stops.size() - 1;
    stops.at(next % stops.size())->setFocus(forward ? Qt::TabFocusReason : Qt::BacktabFocusReason);
    window.setAttribute(Qt::WA_KeyboardFocusChange); // styles draw the focus only after this
    return true;
}

} // namespace weft::ui
