using System;

namespace Orrery
{
    /// <summary>Every failure of this package is one of this class's subclasses.</summary>
    public abstract class OrreryException : Exception
    {
        protected OrreryException(string message, Exception? cause) : base(message, cause) { }
    }

    /// <summary>The server has refused a message, or has ended the connection for good.</summary>
    public sealed class RefusedException : OrreryException
    {
        public RefusedException(Problem problem) : base(problem.Message, null) => Code = problem.Code;

        /// <summary>One of the constants of <see cref="Orrery.Code"/>, or a code of a later release.</summary>
        public string Code { get; }
    }

    /// <summary>A command has run, and the game's rules have rejected it.</summary>
    public sealed class RejectedException : OrreryException
    {
        public RejectedException(string reason) : base($"the command was rejected: {reason}", null) => Reason = reason;

        public string Reason { get; }
    }

    /// <summary>No shard could be reached in time, or the client has been disposed of.</summary>
    public sealed class UnreachableException : OrreryException
    {
        public UnreachableException(string message, Exception? cause = null) : base(message, cause) { }
    }

    /// <summary>A message from the server was cut short or garbled.</summary>
    public sealed class UnreadableException : OrreryException
    {
        public UnreadableException(string message, Exception? cause = null) : base(message, cause) { }
    }
}
