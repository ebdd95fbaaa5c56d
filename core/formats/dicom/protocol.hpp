#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace myofield::dicom {

struct Groups;

/// How an image was acquired, as far as it tells one sequence or state from another.
struct Protocol {
    /// Modality, pulse sequence, content and state. Images of different kinds never share a stack.
    std::string kind;
    /// What it shows in place of a plain cine, such as "tagging"; empty if nothing says so.
    std::string content;
    /// The description without what changes from one breath-hold to the next.
    std::string name;
    bool stress = false;
    bool copy = false;        ///< derived from other images, or with graphics burnt in
    bool brightBlood = true;  ///< false for a low flip angle or an inversion pulse
    double flipAngle = 0;     ///< in degrees; like the times, 0 if unknown
    double repetitionMs = 0;
    double echoMs = 0;
};

/// `groups` are those of the file's first frame.
Protocol protocolOf(const Groups& groups, const std::string& description);

/// A text in lower case, with single spaces around and between its words.
class Words {
public:
    explicit Words(std::string_view text);

    const std::string& text() const { return text_; }
    /// A space in a term stands for the start or the end of a word.
    bool mention(std::initializer_list<std::string_view> terms) const;

private:
    std::string text_;
};

}  // namespace myofield::dicom
