#pragma once

#include "ui/theme/Icons.h"
#include "ui/widgets/Parts.h"

#include <QBoxLayout>
#include <QToolButton>

namespace weft::ui {

// Folds `content` away, behind a button of that name.
class Disclosure : public QWidget {
public:
    Disclosure(const QString& text, const char* name, QWidget* content) : m_button(named(new QToolButton, name)) {
        m_button->setText(text);
        m_button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        m_button->setAutoRaise(true);
        m_button->setCheckable(true);
        setLayout(column({row({m_button, Stretch{}}), content}));
        const auto follow = [this, content](bool open) {
            m_button->setIcon(icon(open ? "expanded" : "collapsed"));
            content->setVisible(open);
        };
        connect(m_button, &QToolButton::toggled, this, follow);
        follow(false);
    }

    void setText(const QString& text) { m_button->setText(text); }
    void setOpen(bool open) { m_button->setChecked(open); }

private:
    QToolButton* m_button;
};

} // namespace weft::ui
