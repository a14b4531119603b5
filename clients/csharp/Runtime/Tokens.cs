using System;
using System.Threading.Tasks;

namespace Orrery
{
    /// <summary>Holds a client's token, and gets the next one before it expires.</summary>
    internal sealed class Tokens
    {
        private const double SoonestSeconds = 1;
        /// <summary>This is for a token that seems to have expired, which means that this machine's clock is wrong.</summary>
        private const double FallbackSeconds = 60;

        private readonly Func<Task<string>>? source;
        private Task<string>? fetching;
        private double dueAt;

        public Tokens(string? token, Func<Task<string>>? source)
        {
            Current = token ?? "";
            this.source = source;
        }

        public string Current { get; set; }

        /// <summary>Why the source has failed, if it did when it was last asked.</summary>
        public Exception? Failure { get; private set; }

        public bool IsFetching => fetching != null;

        /// <summary>Makes the next <see cref="Poll"/> ask the source.</summary>
        public void Hurry() => dueAt = 0;

        /// <summary>Asks the source when that is due. Returns whether a new token has come.</summary>
        public bool Poll(double now)
        {
            if (source == null) return false;
            if (fetching == null && now >= dueAt) fetching = Fetch(source);
            if (fetching == null || !fetching.IsCompleted) return false;
            var before = Current;
            Failure = fetching.IsCanceled ? new TaskCanceledException() : fetching.Exception?.GetBaseException();
            if (fetching.IsCompletedSuccessfully) Current = fetching.Result;
            fetching = null;
            // A source that fails is asked again, sooner each time.
            var left = SecondsLeft(Current);
            dueAt = now + (left > 0 || Failure != null ? Math.Max(left / 2, SoonestSeconds) : FallbackSeconds);
            return Current != before;
        }

        /// <summary>Turns whatever the source throws into a failed task.</summary>
        private static async Task<string> Fetch(Func<Task<string>> source) => await source().ConfigureAwait(false);

        private static double SecondsLeft(string token)
        {
            try
            {
                var claims = token.Split('.')[1].Replace('-', '+').Replace('_', '/');
                var bytes = Convert.FromBase64String(claims.PadRight((claims.Length + 3) / 4 * 4, '='));
                return Json.Parse(BitReader.Utf8(bytes))["exp"].AsDouble() - DateTimeOffset.UtcNow.ToUnixTimeMilliseconds() / 1000.0;
            }
            catch (Exception error) when (error is FormatException or IndexOutOfRangeException or UnreadableException)
            {
                // The server will say what is wrong with the token.
                return 0;
            }
        }
    }
}
