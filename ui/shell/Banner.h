#pragma once

#include "ui/widgets/Parts.h"

#include <QList>
#include <QString>
#include <QTimer>
#include <QWidget>

class QAction;
class QBoxLayout;

namespace weft::ui {

// The window's own news, above the page. Trouble stays until it is dismissed; anything else fades.
class Banner : public QWidget {
public:
    Banner();
    // Empty text hides it. Muted is for work in hand, which is mentioned only if it takes a while.
    // Whether such a message goes away by itself.
    static bool passes(Mark mark);
    void tell(Mark mark, const QString& text, const QList<QAction*>& steps);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Mark m_mark = Mark::None;
    MarkIcon* m_icon;
    Label* m_text;
    QBoxLayout* m_steps;
    QTimer m_fade;
    QTimer m_reveal;
};

} // namespace weft::ui
