#pragma once

#include "jobfile/ApplyFixes.h"
#include "ui/widgets/Article.h"

#include <QDialog>

class QCheckBox;
class QPushButton;

namespace weft::ui {

// The fixes that Weft can write, each to be taken or left, beside the diff that those taken would make.
class FixDialog : public QDialog {
public:
    FixDialog(QWidget* parent, std::map<std::string, std::string> texts, std::vector<Finding> fixable);

    const FixedTexts& fixed() const { return m_fixed; }

private:
    void preview();

    std::map<std::string, std::string> m_texts;
    std::vector<Finding> m_fixable;
    std::vector<QCheckBox*> m_taken;
    FixedTexts m_fixed;
    Article* m_diff;
    QPushButton* m_apply;
};

} // namespace weft::ui
