using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Orrery
{
    /// <summary>Reads JSON text, and refuses whatever is cut short or out of place.</summary>
    internal sealed class JsonParser
    {
        /// <summary>Deeper nesting is refused, since it could overflow the stack.</summary>
        private const int MaxDepth = 200;

        private readonly string text;
        private int position;

        private JsonParser(string text) => this.text = text;

        public static Json Parse(string text)
        {
            var parser = new JsonParser(text);
            var value = parser.ReadValue(MaxDepth);
            parser.SkipSpace();
            return parser.position == text.Length ? value : throw parser.NotJson();
        }

        private UnreadableException NotJson() => new UnreadableException($"the text is not JSON, at character {position}");

        private void SkipSpace()
        {
            while (position < text.Length && " \t\r\n".Contains(text[position]))
            {
                position++;
            }
        }

        private bool Take(string token)
        {
            SkipSpace();
            var isThere = text.AsSpan(position).StartsWith(token.AsSpan());
            position += isThere ? token.Length : 0;
            return isThere;
        }

        private void Expect(string token)
        {
            if (!Take(token)) throw NotJson();
        }

        private char Next() => position < text.Length ? text[position++] : throw NotJson();

        private Json ReadValue(int depthLeft)
        {
            if (depthLeft == 0) throw NotJson();
            if (Take("\"")) return ReadRestOfString();
            if (Take("{")) return ReadRestOfObject(depthLeft - 1);
            if (Take("[")) return ReadRestOfList(depthLeft - 1);
            if (Take("true")) return true;
            if (Take("false")) return false;
            if (Take("null")) return Json.Null;
            return ReadNumber();
        }

        private Json ReadRestOfObject(int depthLeft)
        {
            var members = new Json();
            if (Take("}")) return members;
            do
            {
                Expect("\"");
                var name = ReadRestOfString();
                Expect(":");
                members[name] = ReadValue(depthLeft);
            }
            while (Take(","));
            Expect("}");
            return members;
        }

        private Json ReadRestOfList(int depthLeft)
        {
            var items = new List<Json>();
            if (Take("]")) return Json.List(items);
            do
            {
                items.Add(ReadValue(depthLeft));
            }
            while (Take(","));
            Expect("]");
            return Json.List(items);
        }

        private string ReadRestOfString()
        {
            var words = new StringBuilder();
            for (var character = Next(); character != '"'; character = Next())
            {
                words.Append(character == '\\' ? ReadEscape() : character);
            }
            return words.ToString();
        }

        private char ReadEscape()
        {
            var letter = Next();
            if (letter == 'u')
            {
                var digits = new string(new[] { Next(), Next(), Next(), Next() });
                var isHex = ushort.TryParse(digits, NumberStyles.AllowHexSpecifier, CultureInfo.InvariantCulture, out var code);
                return isHex ? (char)code : throw NotJson();
            }
            var place = "\"\\/bfnrt".IndexOf(letter);
            return place >= 0 ? "\"\\/\b\f\n\r\t"[place] : throw NotJson();
        }

        private Json ReadNumber()
        {
            var start = position;
            while (position < text.Length && "0123456789+-.eE".Contains(text[position]))
            {
                position++;
            }
            var digits = text.AsSpan(start, position - start);
            if (long.TryParse(digits, NumberStyles.AllowLeadingSign, CultureInfo.InvariantCulture, out var whole)) return whole;
            var isNumber = double.TryParse(digits, NumberStyles.Float, CultureInfo.InvariantCulture, out var number);
            return isNumber && double.IsFinite(number) ? number : throw NotJson();
        }
    }
}
